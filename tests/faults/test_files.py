"""Files in real layouts that were once misread or refused, tried through the command line."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tests.tables import table, times, write

HERE = ("--site", "orchard", "--lat", 48.2, "--lon", 16.4)


@pytest.fixture
def imported(cli, shared):
    """Import a file, and give the site's history by UTC hour with all that was printed."""

    def run(file, *options):
        told = cli("import", shared / "fault-files" / file if isinstance(file, str) else file, *HERE, *options).output
        return pd.read_csv(io.StringIO(cli("export", "history").stdout), index_col="time"), told

    return run


@pytest.mark.parametrize(
    ("file", "options", "time", "expected"),
    [
        ("ha_change_only.csv", "--unit t2m=degC", "03-15T03", {"t2m": -1.5}),
        ("units_switch_midfile.csv", "", "03-15T00", {"t2m": -1.4}),
        ("units_switch_midfile.csv", "", "03-14T00", {"t2m": -1.78}),
        ("weewx_archive.sdb", "", "03-14T00", {"t2m": -1.78}),
        ("davis_two_row_header.txt", "--dates dmy --tz +01:00 --unit t2m=degC", "03-14T03", {"t2m": -2, "d2m": -5}),
        ("fmi_year_m_d.csv", "", "03-14T00", {"t2m": -1.8}),
        ("cimis_hour_pst.csv", "", "03-14T09", {"t2m": -1.8, "d2m": -4.8}),
        ("unicode_minus.csv", "", "03-14T00", {"t2m": -1.8}),
        ("jma_shift_jis.csv", "--tz +09:00", "03-13T16", {"t2m": -2, "d2m": -4.98}),
        ("ecowitt_de_rain_per_hour.csv", "--tz +01:00 --column tp=Regen/Stunde", "03-14T01", {"tp": 6}),
        ("ecowitt_de_rain_per_hour.csv", "--tz +01:00 --column tp=Regen/Jahre", "03-14T01", {"tp": 6}),
        ("ecowitt_de_rain_per_hour.csv", "--tz +01:00", "03-14T02", {"tp": 0}),
        ("one_row_wrong_clock.csv", "", "03-14T14", {"t2m": 5.22}),
        ("probe_85_on_the_hour.csv", "", "03-14T04", {"t2m": -1.3}),
        ("wu_table_wind_dropped.csv", "--tz UTC", "03-14T01", {"u10": -1.03, "v10": -2.48}),  # 6 mph from NNE
    ],
)
def test_the_value_is_right(imported, file, options, time, expected):
    history, _ = imported(file, *options.split())
    assert dict(history.loc[f"2025-{time}:00:00Z", list(expected)]) == pytest.approx(expected, abs=0.01)


def test_a_weewx_archive_gives_every_variable_in_each_rows_units(imported):
    names = "dateTime, usUnits, outTemp, inTemp, extraTemp1, dewpoint, barometer, pressure, windSpeed, windDir, rain"
    with closing(sqlite3.connect("weewx.sdb")) as db, db:
        db.execute(f"CREATE TABLE archive ({names})")
        db.execute("INSERT INTO archive VALUES (1741910400, 1, 41, 70, 50, 32, 30.1, 29.53, 11.185, 270, 0.1)")
        db.execute("INSERT INTO archive VALUES (1741914000, 16, 5, 21, 10, 0, 1019, 1000, 18, 270, 0.254)")
        db.execute("INSERT INTO archive VALUES (1741917600, 17, 5, 21, 10, 0, 1019, 1000, 5, 270, 2.54)")
    history, _ = imported(Path("weewx.sdb"))
    assert history.iloc[:, :6].to_numpy().tolist() == [pytest.approx([5, 0, 1000, 5, 0, 2.54], abs=0.01)] * 3
    assert imported(Path("weewx.sdb"), "--column", "t2m=extraTemp1")[0]["t2m"].tolist() == [10, 10, 10]


def test_a_japanese_header_is_readable(imported):
    assert "'気温(℃)' in °C" in imported("jma_shift_jis.csv", "--tz", "+09:00")[1]


def test_a_state_holds_until_it_is_unavailable_and_one_device_is_one_station(imported):
    rows = [
        "sensor.garden_temperature,-1.5,2025-03-14T00:10Z",
        "sensor.garden_temperature,unavailable,2025-03-14T03:10Z",
        "sensor.garden_temperature,2,2025-03-14T06:00Z",
        "sensor.garden_humidity,100,2025-03-14T00:20Z",
        "sensor.living_room_temperature,21,2025-03-14T01:00Z",
    ]
    history, _ = imported(write(table("entity_id,state,last_changed", rows)), "--unit", "t2m=degC")
    known = history["t2m"].dropna()
    assert (known.tolist(), known.index[-1]) == ([-1.5, -1.5, -1.5, -1.5, 2], "2025-03-14T06:00:00Z")
    assert history.loc["2025-03-14T02:00:00Z", "d2m"] == -1.5


@pytest.mark.parametrize("header", ["name,datetime,t2m,stations", "city,datetime,t2m,station_id"])
def test_a_list_of_the_stations_behind_each_row_is_one_site(imported, header):
    fed = ['"KNYC,KLGA"', '"KNYC,KLGA,KJFK"', "KNYC"] * 2
    history, _ = imported(write(table(header, ["Central Park"] * 6, times("2025-03-14", 6), range(6), fed)))
    assert history["t2m"].tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "content", ["Time (EST),t2m\n2025-03-14 00:00,1\n", "Time,Time zone,t2m\n2025-03-14 00:00,EST,1\n"]
)
def test_a_zone_that_conflicts_with_the_option_is_named(imported, content):
    history, told = imported(write(content), "--tz", "Europe/Berlin")
    assert history.index.tolist() == ["2025-03-14T05:00:00Z"]
    assert "UTC-05:00, so --tz Europe/Berlin was not applied" in told


@pytest.mark.parametrize(
    ("file", "named"), [("epw_small.epw", "EPW"), ("far_cell.xlsx", "1,048,576 rows and 94 columns")]
)
def test_a_refusal_names_the_cause(cli, shared, file, named):
    assert named in cli("import", shared / "fault-files" / file, *HERE, code=1).stderr


@pytest.mark.parametrize("content", ['{"hourly": {"time": ["2025-03-14T00:00"]}}', '[\n {"time": 1741910400, "t": 3}]'])
def test_json_is_named(cli, content):
    assert "it is JSON" in cli("import", write(content), *HERE, code=1).stderr


def test_the_direction_of_guidance_is_kept(cli, shared, workspace):
    sample = pd.read_csv(shared / "data/new_york.week.guidance.csv.gz", nrows=500)
    cli("import", write(sample.to_csv(index=False)), "--guidance", *HERE)
    stored = [degrees for (degrees,) in workspace.db.execute("SELECT direction FROM guidance")]
    assert sorted(stored) == sorted(sample["direction"])
