import pytest

from tempcast.core.clock import iso, parse_hour, parse_zone
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.settings import load_settings


@pytest.mark.parametrize(
    ("typed", "zone", "utc"),
    [
        ("2024-08-25", "Europe/Berlin", "2024-08-24T22:00:00Z"),
        ("2024-01-25 06:00", "europe/berlin", "2024-01-25T05:00:00Z"),
        ("2024-08-25t06:00z", "Asia/Tokyo", "2024-08-25T06:00:00Z"),
        ("2024-08-25T06:00", "Asia/Kolkata", "2024-08-25T00:00:00Z"),
        ("1950-01-01T00:59", "-05:00", "1950-01-01T05:00:00Z"),
    ],
)
def test_a_typed_time_is_on_the_sites_clock_and_floored(typed, zone, utc):
    assert iso(parse_hour(typed, parse_zone(zone))) == utc


@pytest.mark.parametrize("typed", ["03/09/2024", "2024-13-01", "0001-01-01", "9999-12-31", ""])
def test_an_unclear_time_is_refused(typed):
    with pytest.raises(UsageError):
        parse_hour(typed, parse_zone("UTC"))


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc/passwd", "+25:00", "", "Europe"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(UsageError, match="Europe/Berlin"):
        parse_zone(zone)


@pytest.mark.parametrize(
    ("unit", "typed", "celsius"), [(Unit.C, "-2", -2), (Unit.F, "41", 5), (Unit.C, "23 °f", -5), (Unit.F, "1,5C", 1.5)]
)
def test_a_typed_temperature_may_name_its_unit(unit, typed, celsius):
    assert unit.parse(typed) == pytest.approx(celsius)


@pytest.mark.parametrize("name", ["<script>", "=1+1", "../x", "'; drop table", "", "a\nb", "x" * 65])
def test_a_name_that_could_act_is_refused(name):
    with pytest.raises(UsageError, match="cannot be a site name"):
        Site(name, 0, 0)


def test_an_option_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    config = tmp_path / "etc" / "tempcast.toml"
    config.parent.mkdir()
    config.write_text('db = "file.db"\nunit = "°F"\nreports = "pages"')
    settings = load_settings(config)
    assert (settings.db, settings.unit, settings.reports) == (tmp_path / "store.db", Unit.F, config.parent / "pages")
    assert load_settings(config, db="option.db").db == tmp_path / "option.db"
    monkeypatch.delenv("TEMPCAST_DB")
    assert load_settings(config).db == config.parent / "file.db"


def test_a_misspelt_setting_is_named_without_its_value(tmp_path):
    (tmp_path / "c.toml").write_text('open_meteo_kay = "hush"')
    with pytest.raises(TempcastError, match="open_meteo_kay") as failure:
        load_settings("c.toml")
    assert "hush" not in str(failure.value)
