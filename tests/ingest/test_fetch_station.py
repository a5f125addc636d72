"""History from airports. The clock starts at 2026-03-10 06:20 UTC."""

import logging
from copy import replace

import numpy as np
import pytest

from tempcast.core.errors import TempcastError
from tempcast.ingest.fetch import fetch, refresh
from tempcast.store import history, recent_readings, sites
from tests.data import hour
from tests.standins.iem import OVER_CAPACITY, TOO_FAST, Airport
from tests.standins.server import HTML, OUTAGE, TRUNCATED

pytestmark = pytest.mark.usefixtures("travel", "open_meteo", "iem")

START, NOW = "2026-02-01T00:00Z", hour("2026-03-10T06:00Z")
WHEELING = {"latitude": 42.13, "longitude": -87.93, "start": START}  # by PWK, which is shut at night


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO, "tempcast")


def test_the_nearest_usable_airport_is_chosen_and_described(workspace, iem, caplog):
    fetched = fetch(workspace, **WHEELING, source="station").fetched[0]
    origin, stored = fetched.site.origin, history.load(workspace.db, fetched.site)
    assert (origin.kind, origin.distance_km, origin.height_difference_m) == ("thermometer", 18.9, 205 - 80)
    assert "Passing over CHICAGO/PALWAUKEE (PWK)" in caplog.text and "(ORD), 19 km away and 125 m higher" in caplog.text
    assert (stored.start, stored.end, fetched.prompt) == (hour(START), NOW, 0) and fetched.guidance > 0
    np.testing.assert_allclose(stored.values, iem.weather.truth(stored.hours, -87.9), atol=0.4)
    assert {call.status for call in iem.calls} == {200}
    assert recent_readings.load(workspace.db, fetched.site).instants[-1] == NOW * 3600 - 9 * 60


def test_a_refresh_keeps_the_station_and_asks_for_the_last_days(workspace, iem, travel):
    site = fetch(workspace, **WHEELING, source="station").fetched[0].site
    iem.calls.clear()
    travel.shift(86_400)
    fetched = refresh(workspace, site)
    assert (fetched.added, fetched.revised) == (24, 0)
    assert [(call.get("station"), call.get("sts")) for call in iem.calls] == [("ORD", "2026-03-08T06:00:00Z")]
    assert fetch(workspace, station="kord").fetched[0].site == site
    with pytest.raises(TempcastError, match="Give KPWK a new --site"):
        fetch(workspace, station="KPWK")


def test_a_code_alone_makes_a_site_at_the_airport_with_its_whole_record(workspace, iem):
    iem.airports.append(Airport("EXYZ", "Newfield", 50, 10, 700, "DE", since="2023-06-01", minute=20))
    quiet = replace(workspace.settings, guidance_models=())
    site = fetch(type(workspace)(workspace.db, quiet), station="EXYZ").fetched[0].site
    stored = history.load(workspace.db, site)
    assert (site.name, site.latitude, site.source, site.origin.distance_km) == ("EXYZ", 50, "station", 0)
    assert len(stored.observed) == NOW - hour("2023-06-01T00:00Z")
    assert stored.late.all() and np.isnan(stored["tp"]).all()
    assert len(iem.calls) == 3  # the list, and two years at a time


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"latitude": 45, "longitude": -88, "source": "station"}, r"within 50 km.*\(PWK\), 320 km away"),
        (WHEELING | {"station": "EDDM"}, "too far"),
        ({"station": "ZZZZ"}, "No reporting airport has the code 'ZZZZ'"),
        ({"station": "ORD", "start": "1990-01-01", "end": "1991-01-01"}, "no temperatures"),
    ],
)
def test_without_a_fit_station_no_site_is_left(workspace, options, problem):
    with pytest.raises(TempcastError, match=problem):
        fetch(workspace, **options)
    assert sites.every(workspace.db) == []


@pytest.mark.parametrize("fault", [TOO_FAST, OVER_CAPACITY, HTML, TRUNCATED])
def test_a_passing_fault_is_ridden_out(workspace, iem, fault):
    iem.fail(fault, times=1, when="network.py")
    iem.fail(fault, times=1, when="asos.py")
    assert fetch(workspace, station="ZBSJ", start=START).fetched[0].added == NOW - hour(START) + 1


def test_reports_are_kept_when_open_meteo_is_down(workspace, open_meteo):
    open_meteo.fail(OUTAGE)
    with pytest.raises(TempcastError, match="guidance"):
        fetch(workspace, station="ZBSJ", start=START)
    assert workspace.span(workspace.site()) == (hour(START), NOW)
    assert workspace.site().origin.height_difference_m is None


def test_a_first_default_fetch_mentions_a_close_station(workspace, iem, caplog):
    fetch(workspace, latitude=48.3, longitude=11.7, start="2026-03-01")
    fetch(workspace)
    fetch(workspace, latitude=47, longitude=11.7, start="2026-03-01")
    assert caplog.text.count("tempcast fetch --station") == 1 and "Munich (EDDM) is 9 km away" in caplog.text
    assert len(iem.calls) == 1


@pytest.mark.parametrize("fault", [OUTAGE, HTML, TRUNCATED])
def test_the_mention_gets_one_try_and_fails_in_silence(workspace, iem, travel, caplog, fault):
    iem.fail(fault)
    assert fetch(workspace, latitude=48.3, longitude=11.7, start="2026-03-01").fetched[0].added
    assert len(iem.calls) == 1 and not travel.slept and "Mesonet" not in caplog.text
