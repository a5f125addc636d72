"""Many sites, the free limits and a paid key. The clock starts at 2026-03-10 06:20 UTC."""

import logging

import pytest

from tempcast.archive.workspace import open_workspace
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh_all
from tempcast.ingest.fetch_cost import cost
from tempcast.ingest.parts import Job
from tempcast.plugin.source import Usage
from tempcast.settings import load_settings
from tempcast.sources.open_meteo.client import FREE_TIER, weight
from tempcast.store import fetching, guidance, sites
from tests.data import hour, seconds
from tests.standins.open_meteo import error
from tests.standins.server import OUTAGE

pytestmark = pytest.mark.usefixtures("travel", "open_meteo")

KEY = "made-up-key-0123"
MONTH = "2026-02-11T00:00Z"


def add_sites(workspace, count):
    return [sites.save(workspace.db, Site(f"farm-{number}", -40 - number / 10, 10)) for number in range(count)]


def already_used(workspace, period, reset, calls):
    with fetching.SharedInStore(workspace.db).ledger("Open-Meteo") as ledger:
        ledger[period] = Usage(int(seconds([reset])[0]), calls)


def test_weights_are_the_services():
    assert weight(6, (0, 364 * 24)) == pytest.approx(15.64, abs=0.01)
    assert (weight(6, (0, 13 * 24)), weight(16, (0, 0))) == (1, 1.6)


@pytest.mark.parametrize("start", [MONTH, "2024-12-01T00:00Z"])
def test_the_estimate_is_what_the_service_charges(workspace, open_meteo, start):
    estimate = cost(workspace, Job(add_sites(workspace, 1)[0], "open-meteo", hour(start), patience=60)).total()
    fetch(workspace, start=start)
    assert estimate == pytest.approx(open_meteo.weight, rel=0.02)


def test_the_ledger_paces_a_later_process(workspace, open_meteo, travel):
    already_used(workspace, "minute", "2026-03-10T06:21Z", 595)
    with open_workspace(load_settings()) as another:
        fetch(another, latitude=-40, longitude=10, start=MONTH)
    assert travel.slept == [62]
    assert sum(call.weight for call in open_meteo.calls if call.at == open_meteo.calls[0].at) <= 5


def test_a_first_fetch_waits_under_three_minutes_and_daily_fills_in_the_rest(
    workspace, open_meteo, travel, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "tempcast")
    monkeypatch.setitem(vars(FREE_TIER), "limits", {**FREE_TIER.limits, "minute": 100})  # a small job, to be quick
    site = fetch(workspace, latitude=-40, longitude=10, start="2025-06-01T00:00Z").fetched[0].site
    assert sum(travel.slept) < 180 and "`tempcast daily` will do that" in caplog.text
    assert workspace.span(site)[0] == hour("2025-06-01T00:00Z")
    assert len(guidance.load(workspace.db, site, hour("2026-03-01T00:00Z"), hour("2026-03-01T00:00Z"))) == 5 * 7
    assert len(guidance.load(workspace.db, site, end=hour("2025-06-01T00:00Z"))) < 5 * 7
    travel.shift(86_400)
    assert not refresh_all(workspace, [site]).failed
    assert len(guidance.load(workspace.db, site, end=hour("2025-06-01T00:00Z"))) == 5 * 7
    assert {call.status for call in open_meteo.calls} == {200}


def test_every_current_forecast_comes_first_and_filling_in_takes_only_what_is_spare(workspace, open_meteo, travel):
    listed = add_sites(workspace, 4)
    already_used(workspace, "day", "2026-03-11T00:00Z", 9_350)
    assert not refresh_all(workspace, listed).failed
    apis = [call.path.split("/")[1] for call in open_meteo.calls]
    assert apis[:12] == ["forecast"] * 4 + ["archive"] * 8 and "previous_runs" in apis
    assert FREE_TIER.left(fetching.SharedInStore(workspace.db), "day") >= 500 + 4 * 6
    assert not refresh_all(workspace, sites.every(workspace.db)).failed


def test_only_a_fetch_of_all_sites_waits_for_the_next_hour(workspace, travel, caplog):
    add_sites(workspace, 1)
    already_used(workspace, "hour", "2026-03-10T07:00Z", 4_999.5)
    with pytest.raises(TempcastError, match=r"5,000 calls per hour.*after 2026-03-10T07:00:00Z"):
        fetch(workspace, start=MONTH)
    assert "cannot finish before the next" in caplog.text and not travel.slept
    assert not fetch(workspace, all_sites=True, start=MONTH).failed and travel.slept == [40 * 60 + 2]


def test_a_job_too_big_for_the_day_is_announced_first_and_finished_the_next(workspace, open_meteo, travel, caplog):
    add_sites(workspace, 5)
    fetch(workspace, "farm-4", start=MONTH)
    # 2.5 for each site's current guidance; for the two series 2 where they are stored, and 2.4 for 28 days.
    already_used(workspace, "day", "2026-03-11T00:00Z", 10_000 - 5 * 2.5 - 2 - 2 * 2.4 - 0.5)
    caplog.clear()
    outcome = fetch(workspace, all_sites=True, start=MONTH)
    assert "about 199 of Open-Meteo's weighted calls" in caplog.messages[0] and "1 of 5 sites" in caplog.messages[0]
    assert [one.site.name for one in outcome.fetched] == ["farm-4", "farm-0", "farm-1"]
    assert list(outcome.failed) == ["farm-2", "farm-3"]
    assert all(workspace.has_current_guidance(site) for site in sites.every(workspace.db))
    travel.shift(86_400)
    assert not fetch(workspace, all_sites=True, start=MONTH).failed


def test_one_bad_site_does_not_stop_the_rest_but_an_outage_does(workspace, open_meteo):
    add_sites(workspace, 6)
    open_meteo.fail(error(400, "No data is available for this location"), when="latitude=-40.1")
    assert list(fetch(workspace, all_sites=True, start="2026-03-01").failed) == ["farm-1"]
    open_meteo.fail(OUTAGE)
    open_meteo.calls.clear()
    assert len(refresh_all(workspace, sites.every(workspace.db)).failed) == 6
    assert len({call.get("latitude") for call in open_meteo.calls}) == 3


def test_a_paid_key_lifts_the_pacing_and_travels_in_a_header(workspace, open_meteo, travel, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    open_meteo.key = KEY
    monkeypatch.setenv("TEMPCAST_OPEN_METEO_KEY", KEY)
    already_used(workspace, "day", "2026-03-11T00:00Z", 10_000)
    with open_workspace(load_settings()) as paid:
        fetch(paid, latitude=-40, longitude=10, start=MONTH)
    assert {call.headers["x-api-key"] for call in open_meteo.calls} == {KEY} and not travel.slept
    assert KEY not in caplog.text + "".join(workspace.db.iterdump())


@pytest.mark.parametrize(
    ("key", "echoed", "problem"),
    [(KEY, False, "key is invalid"), (KEY, True, r"\[key\] has expired"), (f"{KEY}\nx", False, "Copy it again")],
)
def test_a_bad_key_is_explained_and_never_shown(open_meteo, monkeypatch, key, echoed, problem):
    monkeypatch.setenv("TEMPCAST_OPEN_METEO_KEY", key)
    if echoed:
        open_meteo.fail(error(403, f"{KEY} has expired"))
    with open_workspace(load_settings()) as paid, pytest.raises(TempcastError, match=problem) as caught:
        fetch(paid, latitude=-40, longitude=10)
    assert KEY not in str(caught.value)
