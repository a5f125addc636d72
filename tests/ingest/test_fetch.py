"""History from Open-Meteo. The clock starts at 2026-03-10 06:20 UTC."""

import logging
from dataclasses import replace

import numpy as np
import pytest

from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh, refresh_all
from tempcast.sources import http
from tempcast.store import history, sites
from tests.data import hour
from tests.standins.open_meteo import DAILY_LIMIT, MINUTELY_LIMIT, OVERLOADED
from tests.standins.server import CUT_OFF, HTML, OUTAGE, TRUNCATED, Reply

pytestmark = pytest.mark.usefixtures("travel", "open_meteo")

HERE = {"latitude": 38, "longitude": 114.5}
NOW, LAST_FINAL = hour("2026-03-10T06:00Z"), hour("2026-03-05T23:00Z")


def first_fetch(workspace, start="2026-02-01T00:00Z", **options):
    return fetch(workspace, **HERE, start=start, **options).fetched[0].site


def periods(service, model="era5_seamless"):
    calls = [call for call in service.calls if call.get("models") == model and call.status == 200]
    return [(call.get("start_date"), call.get("end_date")) for call in calls]


def contents(workspace):
    return [workspace.db.execute(f"SELECT * FROM {table}").fetchall() for table in ("history", "guidance", "replaced")]


def test_the_default_fetch_brings_both_series_since_2017(workspace, open_meteo, caplog, monkeypatch):
    monkeypatch.setattr("tempcast.sources.guidance.previous_runs._TRAINING_DAYS", 140)  # to be quick
    caplog.set_level(logging.INFO, "tempcast")
    site = first_fetch(workspace, start=None)
    final, prompt = history.load(workspace.db, site), history.load(workspace.db, site, prompt=True)

    assert (site.name, site.zone, site.source, site.elevation) == ("38N-114.5E", "Asia/Shanghai", "open-meteo", 80)
    assert (site.origin.kind, site.origin.distance_km) == ("reanalysis", 0)
    assert (final.start, final.end) == (hour("2017-01-01T00:00Z"), LAST_FINAL)
    assert (prompt.start, prompt.end) == (final.start, NOW)
    np.testing.assert_allclose(final.values, open_meteo.weather.truth(final.hours, 114.5), atol=0.2)
    np.testing.assert_allclose(prompt["t2m"], open_meteo.weather.analysis(prompt.hours, 114.5).t2m, atol=0.051)
    assert caplog.text.count("non-commercial") == 1 and "(9 of 9)" in caplog.text

    newest = open_meteo.calls[:8]
    assert [call.path.split("/")[1] for call in newest] == ["archive"] * 2 + ["forecast"] + ["previous_runs"] * 5
    assert min(call.get("start_date") for call in newest) == "2025-10-22"


def test_a_second_fetch_asks_for_the_last_days_and_changes_nothing(workspace, open_meteo, travel, caplog):
    site = first_fetch(workspace)
    before = contents(workspace)
    open_meteo.calls.clear()
    caplog.set_level(logging.INFO, "tempcast")
    caplog.clear()
    travel.shift(600)
    fetched = refresh(workspace, site)
    assert (fetched.added, fetched.revised, fetched.prompt, fetched.guidance) == (0, 0, 0, 0)
    assert contents(workspace) == before and not caplog.text
    assert periods(open_meteo) == [("2026-03-04", "2026-03-10")] and len(open_meteo.calls) == 3


def test_five_weeks_of_days_stay_cheap_whole_and_revised(workspace, open_meteo, travel):
    site = first_fetch(workspace, start="2025-10-01T00:00Z")
    original = history.load(workspace.db, site)
    open_meteo.calls.clear()
    open_meteo.revision = 1.0
    for day in range(35):
        travel.shift(86_400)
        if day == 10:
            open_meteo.fail(OUTAGE)
            with pytest.raises(TempcastError, match="503"):
                refresh(workspace, site)
            open_meteo.recover()
        else:
            refresh(workspace, site)
    final = history.load(workspace.db, site)
    assert 5 <= open_meteo.weight / 35 <= 7
    assert sum("previous_runs" in call.path and call.status == 200 for call in open_meteo.calls) == 3 * 5
    assert len(final.observed) == len(original) + 35 * 24
    change = final.until(LAST_FINAL)["t2m"] - original["t2m"]
    assert change[-92 * 24 :] == pytest.approx(1, abs=0.11) and not change[:24].any()


def test_an_earlier_period_is_added_without_the_gap_between(workspace, open_meteo):
    site = first_fetch(workspace)
    open_meteo.calls.clear()
    fetch(workspace, start="1990-01-01", end="1990-01-31")
    fetch(workspace)
    assert periods(open_meteo) == [("1989-12-31", "1990-01-31"), ("2026-03-04", "2026-03-10")]
    assert len(history.load(workspace.db, site, end=hour("2000-01-01T00:00Z"))) == 31 * 24
    assert history.span(workspace.db, site, prompt=True)[0] >= hour("2026-02-01T00:00Z")


def test_a_closed_period_stops_there_and_a_refresh_carries_on(workspace, open_meteo):
    site = first_fetch(workspace, start="2025-12-01T00:00Z", end="2025-12-20T00:00Z")
    assert workspace.span(site) == (hour("2025-12-01T00:00Z"), hour("2025-12-20T00:00Z"))
    refresh(workspace, site)
    assert len(history.load(workspace.db, site).observed) == LAST_FINAL - hour("2025-12-01T00:00Z") + 1


def test_after_a_429_the_first_chunk_is_kept_and_the_next_fetch_resumes(workspace, open_meteo):
    open_meteo.fail(DAILY_LIMIT, after=1)
    with pytest.raises(TempcastError, match=r"Daily API request limit exceeded.*carries on"):
        first_fetch(workspace, start="2025-01-01T00:00Z")
    assert len(open_meteo.calls) <= 5
    assert history.span(workspace.db, workspace.site()) == (hour("2025-10-22T00:00Z"), LAST_FINAL)

    open_meteo.recover()
    open_meteo.calls.clear()
    site = fetch(workspace).fetched[0].site
    assert periods(open_meteo) == [("2026-03-04", "2026-03-10"), ("2025-01-01", "2025-10-21")]
    assert len(history.load(workspace.db, site, prompt=True).observed) == NOW - hour("2025-01-01T00:00Z") + 1


def test_an_interrupt_keeps_what_had_arrived(workspace, open_meteo, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tempcast.store.guidance.save", interrupt)
        first_fetch(workspace)
    fetched = fetch(workspace).fetched[0]
    assert (fetched.added, fetched.prompt) == (0, 0) and fetched.guidance > 0


@pytest.mark.parametrize("fault", [MINUTELY_LIMIT, OVERLOADED, HTML, CUT_OFF, TRUNCATED])
def test_a_passing_fault_is_ridden_out(workspace, open_meteo, travel, fault):
    open_meteo.fail(fault, times=1)
    assert history.span(workspace.db, first_fetch(workspace))[1] == LAST_FINAL
    assert sum(travel.slept) == 62 if fault is MINUTELY_LIMIT else sum(travel.slept) < 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (MINUTELY_LIMIT, "Minutely API request limit"),
        (OUTAGE, "503: Service Unavailable"),
        (HTML, "a web page instead of data"),
        (CUT_OFF, "cut-off"),
        (TRUNCATED, "cut-off"),
        (Reply(200, b"{}"), "without hourly values"),
        (Reply(200, b"[]"), "another question"),
        (Reply(302, b""), "302"),
        (Reply(400, b'{"reason":"\\u001b[2Jno"}'), r"400:  \[2Jno"),
    ],
)
def test_a_failed_first_fetch_names_the_cause_and_leaves_no_site(workspace, open_meteo, travel, fault, cause):
    open_meteo.fail(fault)
    with pytest.raises(TempcastError, match=cause):
        first_fetch(workspace)
    assert sites.every(workspace.db) == [] and len(open_meteo.calls) <= 3 and sum(travel.slept) <= 62


def test_a_reply_that_is_too_large_or_too_slow_is_dropped(workspace, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TempcastError, match="sent over"):
        patch.setattr(http, "LARGEST_REPLY", 1000)
        first_fetch(workspace)
    monkeypatch.setattr(http.Effort, "given", lambda _: http.Effort(1, 1e-4))
    with pytest.raises(TempcastError, match="timed out"):
        first_fetch(workspace)


def test_a_refresh_does_not_wait_for_a_limit_and_stores_the_parts_that_work(workspace, open_meteo, travel):
    site = first_fetch(workspace)
    travel.shift(86_400)
    open_meteo.fail(HTML, when="era5_seamless")
    open_meteo.fail(MINUTELY_LIMIT, when="/forecast/v1")
    with pytest.raises(TempcastError, match=r"current guidance and history.*Minutely.*web page"):
        refresh(workspace, site)
    assert sum(travel.slept) < 1 and workspace.span(site)[1] == NOW + 24


def test_a_period_with_no_reanalysis_yet_leaves_no_site(workspace):
    with pytest.raises(TempcastError, match="earlier --from"):
        first_fetch(workspace, start="2026-03-09")
    assert sites.every(workspace.db) == []


def test_a_second_source_is_refused(workspace):
    first_fetch(workspace)
    with pytest.raises(TempcastError, match="second source"):
        fetch(workspace, source="station")


def test_a_site_without_history_is_claimed_by_fetch_but_not_by_a_refresh(workspace, open_meteo):
    site = sites.save(workspace.db, Site("orchard", 38, 114.5, models=("local",)))
    assert refresh(workspace, site).site.source is None and not periods(open_meteo)
    fetched = fetch(workspace, start="2026-03-01").fetched[0].site
    assert replace(fetched, origin=None) == replace(site, source="open-meteo", elevation=80)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"latitude": 95, "longitude": 10}, "Latitude 95"),
        ({"latitude": float("nan"), "longitude": 10}, "Latitude nan"),
        ({"latitude": 38}, "both --lat and --lon"),
        (HERE | {"place": "Paris"}, "either --place"),
        (HERE | {"source": "met-office"}, "cds, home-assistant, open-meteo, station"),
        (HERE | {"source": "cds", "station": "KORD"}, "--station goes only with"),
        (HERE | {"start": "2030-01-01"}, "in the future"),
        (HERE | {"start": "2025-02-01", "end": "2025-01-01"}, "is after --to"),
        (HERE | {"end": "2010-01-01"}, "earlier --from"),
        (HERE | {"start": "1920-01-01", "end": "1930-01-01"}, "begins on 1940-01-01"),
        (HERE | {"all_sites": True}, "--all-sites goes with none"),
        ({"place": "x"}, "2 to 200 letters"),
    ],
)
def test_wrong_usage_is_refused_before_any_call(workspace, open_meteo, options, problem):
    with pytest.raises(UsageError, match=problem):
        fetch(workspace, **options)
    assert not open_meteo.calls


@pytest.mark.parametrize(
    ("where", "name", "longitude"),
    [
        ({"latitude": -33.92584, "longitude": 341.5}, "33.9258S-18.5W", -18.5),
        ({"latitude": 0, "longitude": -0.00001}, "0N-0E", -0.00001),
        ({"place": "hollywood"}, "Hollywood", -80.14949),
        ({"place": "Hollywood, california, US", "site": "studio"}, "studio", -118.32674),
    ],
)
def test_a_new_site_is_named_and_found_again(workspace, where, name, longitude):
    for _ in range(2):
        fetch(workspace, **where, start="2026-03-01")
    assert [(site.name, site.longitude) for site in sites.every(workspace.db)] == [(name, longitude)]


@pytest.mark.parametrize(("place", "problem"), [("Atlantis&x=1", "Check the spelling"), ("Hollywood, Peru", "Florida")])
def test_an_unknown_place_is_refused(workspace, open_meteo, place, problem):
    with pytest.raises(TempcastError, match=problem):
        fetch(workspace, place=place)
    assert open_meteo.calls[0].get("name") == place


def test_a_daily_refresh_waits_out_a_minutely_limit(open_meteo, iem, travel, workspace):
    fetch(workspace, latitude=38, longitude=114.5, start="2026-02-20")
    travel.shift(24 * 3600)
    open_meteo.fail(MINUTELY_LIMIT, times=1)
    outcome = refresh_all(workspace, [workspace.site()])
    assert (outcome.failed, outcome.fetched[0].prompt) == ({}, 24)
