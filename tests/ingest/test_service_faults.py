"""What the real services are known to do. The clock starts at 2026-03-10 06:20 UTC."""

import logging
from copy import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from tempcast.archive.workspace import open_workspace
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh
from tempcast.settings import load_settings
from tempcast.sources.open_meteo import places
from tempcast.store import credits, guidance, history, sites
from tests.data import hour
from tests.standins.open_meteo import STREAMING_ERROR

pytestmark = pytest.mark.usefixtures("travel", "open_meteo", "two_models")

NOW, DAY = hour("2026-03-10T06:00Z"), 86_400
HERE = {"latitude": 38, "longitude": 114.5, "start": "2026-01-20T00:00Z"}
HOLE = hour("2026-02-01T05:00Z"), hour("2026-02-03T17:00Z")
GFS = "ncep_gfs_global"


@pytest.fixture
def two_models(monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", f"ecmwf_ifs025 {GFS}")


def of_gfs(workspace, *period):
    stored = guidance.load(workspace.db, workspace.site(), *period)
    return stored.where(np.array(stored.models)[stored.model] == GFS)


def days_later(workspace, travel, days):
    for _ in range(days):
        travel.shift(DAY)
        refresh(workspace, workspace.site())


def test_a_stopped_feed_ages_and_drops_out_with_a_note(workspace, open_meteo, travel, cli, caplog):
    fetch(workspace, **HERE)
    open_meteo.stopped[GFS] = NOW
    days_later(workspace, travel, 3)
    assert of_gfs(workspace).known_at.max() // 3600 == NOW
    assert f"{GFS} has had no new run since 2026-03-10T06:00:00Z" in caplog.text
    assert f"Missing from the guidance: {GFS}" in " ".join(cli("forecast", "--model", "guided").output.split())
    days_later(workspace, travel, 9)  # past a top-up, in which its last run fills every series
    assert of_gfs(workspace, NOW + 48, NOW + 168).known_at.max() // 3600 <= NOW + 48
    open_meteo.stopped.clear()
    days_later(workspace, travel, 1)
    assert of_gfs(workspace).known_at.max() // 3600 == NOW + 13 * 24


@pytest.mark.parametrize("series", ["era5_seamless", "ecmwf_ifs", GFS])
def test_a_hole_is_filled_once_the_archive_is_repaired(workspace, open_meteo, travel, series):
    def hours_in_the_hole():
        if series == GFS:
            return len(of_gfs(workspace, *HOLE)) // 3
        return len(history.load(workspace.db, workspace.site(), *HOLE, prompt=series == "ecmwf_ifs").observed)

    open_meteo.holes[series] = HOLE
    fetch(workspace, **HERE)
    days_later(workspace, travel, 2)
    assert hours_in_the_hole() == 0
    open_meteo.holes.clear()
    days_later(workspace, travel, 2)
    assert hours_in_the_hole() >= 61


def test_a_hole_that_stays_is_asked_for_ever_more_rarely_and_then_given_up(workspace, open_meteo, travel):
    open_meteo.holes["ecmwf_ifs"] = HOLE
    quiet = replace(workspace, settings=replace(workspace.settings, guidance_models=()))
    fetch(quiet, **HERE)
    for days in (1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64):
        travel.shift(days * DAY)
        refresh(quiet, quiet.site())
    looks = [call for call in open_meteo.calls if call.get("end_date") == "2026-02-03"]
    assert [round(call.at / 3600 - NOW) // 24 for call in looks] == [1, 3, 7, 15, 31, 63, 127]


def test_refetch_asks_for_a_period_anew_and_for_nothing_else(workspace, open_meteo, cli):
    site = fetch(workspace, **HERE).fetched[0].site
    before, open_meteo.revision = history.load(workspace.db, site), 1.0
    open_meteo.calls.clear()
    printed = cli("fetch", "--refetch", "--from", "2026-02-01T00:00Z", "--to", "2026-02-02T23:00Z").stdout
    changed = before.hours[history.load(workspace.db, site)["t2m"] != before["t2m"]]
    assert "48 revised hours" in printed and changed.tolist() == [hour("2026-02-01T00:00Z") + n for n in range(48)]
    assert {call.get("models") for call in open_meteo.calls} == {"era5_seamless", "ecmwf_ifs", "ecmwf_ifs025", GFS}
    assert f"{len(before) - 48:,} revised hours" in cli("fetch", "--refetch").stdout


def test_an_error_under_status_200_is_shown_and_the_next_run_tries_again(workspace, open_meteo, travel, caplog):
    open_meteo.fail(STREAMING_ERROR, when=GFS)
    fetch(workspace, **HERE)
    assert "Unexpected error while streaming data: timeoutReached" in caplog.text
    assert guidance.load(workspace.db, workspace.site()).models == ("ecmwf_ifs025",)
    open_meteo.recover()
    days_later(workspace, travel, 1)
    assert of_gfs(workspace).valid.min() == hour(HERE["start"])


def place(*facts):
    return dict(zip(("name", "admin1", "country", "country_code", "latitude", "longitude"), facts, strict=True))


@pytest.fixture
def atlas(open_meteo):
    open_meteo.places = [
        place("Richmond", "Virginia", "United States", "US", 37.55, -77.46),
        place("Richmond", "British Columbia", "Canada", "CA", 49.17, -123.14),
        place("Richmond", "California", "United States", "US", 37.94, -122.35) | {"admin2": "Contra Costa"},
        place("Los Angeles", "California", "United States", "US", 34.05, -118.24),
        place("Greenwich", "England", "United Kingdom", "GB", 51.48, 0),
        place("Macapá", "Amapá", "Brazil", "BR", 0, -51.07),
        *(place("Springfield", f"State {n}", "United States", "US", 40, -80 - n / 10) for n in range(100)),
        place("Springfield", "Florida", "United States", "US", 30.15, -85.61),
    ]


@pytest.mark.usefixtures("atlas")
@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Los Angeles, CA", (34.05, -118.24)),
        ("Richmond, CA, US", (37.94, -122.35)),
        ("Richmond, Contra Costa", (37.94, -122.35)),
        ("Richmond, British Columbia, Canada", (49.17, -123.14)),
        ("Richmond", (37.55, -77.46)),
        ("Springfield, FL", (30.15, -85.61)),
        ("Greenwich", (51.48, 0)),
        ("Macapá", (0, -51.07)),
    ],
)
def test_a_place_is_found_as_people_write_it(typed, found):
    match = places.look_up(typed, load_settings())[0]
    assert (match.latitude, match.longitude) == found


@pytest.mark.usefixtures("atlas")
def test_of_two_countries_that_fit_neither_is_chosen(workspace):
    with pytest.raises(TempcastError, match=r"Richmond, British Columbia, Canada.*Richmond, California, United States"):
        fetch(workspace, place="Richmond, CA")
    assert sites.every(workspace.db) == []


def test_place_search_takes_a_paid_key_to_the_customer_host_unseen(open_meteo, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    open_meteo.key = "made-up-key-0123"
    monkeypatch.setenv("TEMPCAST_OPEN_METEO_KEY", open_meteo.key)
    monkeypatch.setattr(places, "customer_url", lambda url: f"{url}?host=customer", raising=False)
    places.look_up("Hollywood", load_settings())
    assert [(call.get("host"), call.get("apikey")) for call in open_meteo.calls] == [("customer", open_meteo.key)]
    assert open_meteo.key not in caplog.text


def test_a_sites_own_elevation_is_sent_and_a_changed_one_leaves_no_step(workspace, open_meteo):
    sites.save(workspace.db, Site("ridge", 38, 114.5, elevation=1080))
    site = fetch(workspace, start="2026-02-20").fetched[0].site
    assert {call.get("elevation") for call in open_meteo.calls} == {"1080"}
    high, high_guidance = history.load(workspace.db, site), of_gfs(workspace, NOW - 200, NOW - 200)
    assert high["t2m"] == pytest.approx(open_meteo.weather.truth(high.hours, 114.5).t2m - 6.5, abs=0.051)
    refresh(workspace, sites.save(workspace.db, replace(site, elevation=80)))
    assert history.load(workspace.db, site)["t2m"] - high["t2m"] == pytest.approx(6.5, abs=0.11)
    low_guidance = of_gfs(workspace, NOW - 200, NOW - 200)
    assert low_guidance.values[:, 0].mean() - high_guidance.values[:, 0].mean() == pytest.approx(6.5, abs=0.11)


def test_met_office_guidance_is_credited_under_its_own_licence(monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", f"ukmo_global_deterministic_10km {GFS}")
    with open_workspace(load_settings()) as workspace:
        site = fetch(workspace, latitude=52, longitude=-1, start="2026-03-01").fetched[0].site
        reanalysis, met_office = credits.of(workspace.db, site)
    assert "CC BY 4.0" in reanalysis and met_office.startswith("Met Office") and met_office.endswith("CC BY-SA 4.0")


def test_the_home_assistant_example_adds_to_a_default_configuration():
    default = "default_config:\nautomation: automations.yaml\nscript: scripts.yaml\nscene: scenes.yaml\n"
    pasted = yaml.safe_load(default + (Path(__file__).parents[2] / "examples/home-assistant.yaml").read_text("utf-8"))
    assert pasted.items() >= yaml.safe_load(default).items() and pasted["automation tempcast"][0]["triggers"]


def test_every_output_carries_the_credits(cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ukmo_global_deterministic_10km")
    cli("fetch", "--site", "farm", "--lat", 52, "--lon", -1, "--from", "2026-02-25")
    cli("sites", "set", "--model", "nwp")
    cli("daily", "--offline")
    files = [Path("store-reports", name).read_text("utf-8") for name in ("farm.json", "farm.html", "index.html")]
    for text in (*files, cli("forecast", "--model", "nwp", "--offline").stdout):
        assert "CC BY-SA 4.0" in " ".join(text.split()) and "Copernicus" in text
