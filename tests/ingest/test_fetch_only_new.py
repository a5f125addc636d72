"""The refresh of a run that comes every few minutes. The clock starts at 2026-03-10 06:20 UTC."""

import pytest

from tempcast.core import clock
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh_all
from tempcast.plugin.source import Usage
from tempcast.store import fetching, guidance, sites
from tests.data import hour
from tests.standins.server import OUTAGE

pytestmark = pytest.mark.usefixtures("travel", "open_meteo", "iem")

NOW, START = hour("2026-03-10T06:00Z"), "2026-03-01T00:00Z"


def look(workspace):
    return refresh_all(workspace, sites.every(workspace.db), only_new=True)


@pytest.mark.parametrize("where", [{"latitude": 42.3, "longitude": 18.8}, {"station": "ZBSJ"}])
def test_with_nothing_new_there_is_no_call_to_open_meteo_and_no_write(workspace, open_meteo, iem, travel, where):
    fetch(workspace, **where, start=START)
    iem.airports[2] = type(iem.airports[2])(**vars(iem.airports[2]) | {"open_hours": range(7)})
    open_meteo.calls.clear()
    writes = workspace.db.total_changes
    for _ in range(9):  # until 07:50
        travel.shift(600)
        assert not look(workspace).failed
    assert not open_meteo.calls and workspace.db.total_changes == writes


def test_each_run_is_asked_for_once_and_nothing_is_filled_in(workspace, open_meteo, travel):
    site = fetch(workspace, latitude=38, longitude=114.5, start=START).fetched[0].site
    travel.shift(20 * 86_400)  # a top-up is due
    look(workspace)
    open_meteo.calls.clear()
    for _ in range(48):
        travel.shift(1800)
        look(workspace)
    asked = [(call.at // 3600 % 24, call.listed("models")) for call in open_meteo.calls]
    assert [(at, len(models)) for at, models in asked if models[1:]] == [(8, 5), (14, 4), (20, 5), (2, 4)]
    assert [at for at, models in asked if models == ["ecmwf_ifs"]] == [8, 14, 20, 2] and len(asked) == 8
    assert workspace.span(site)[1] == clock.current_hour() - 4


def test_a_failed_look_is_repeated_by_the_next(workspace, open_meteo, travel):
    sites.save(workspace.db, Site("new", 38, 114.5))
    open_meteo.fail(OUTAGE)
    assert "503" in look(workspace).failed["new"]
    open_meteo.recover()
    travel.shift(600)
    assert look(workspace).fetched[0].guidance > 0 and workspace.site().source is None


def test_the_daily_run_keeps_its_share_of_the_quota(workspace, open_meteo, travel):
    site = fetch(workspace, latitude=38, longitude=114.5, start=START).fetched[0].site
    travel.shift(6 * 3600)
    with fetching.SharedInStore(workspace.db).ledger("Open-Meteo") as ledger:
        ledger["day"] = Usage((NOW + 18) * 3600, 9_494)
    open_meteo.calls.clear()
    assert not look(workspace).failed and not open_meteo.calls
    assert refresh_all(workspace, [site]).fetched[0].guidance > 0


def test_the_days_past_the_sites_horizon_are_left_to_the_next_full_fetch(workspace, travel):
    site = sites.save(workspace.db, Site("new", 38, 114.5, watched=("/logger/*.csv",)))
    assert look(workspace).fetched[0].guidance_span == (NOW, NOW + 48 + 17)
    travel.shift(600)
    assert refresh_all(workspace, [site]).fetched[0].guidance_span == (NOW, NOW + 185)
    travel.shift(600)
    assert refresh_all(workspace, [site]).fetched[0].guidance == 0
    assert len(guidance.load(workspace.db, site, NOW + 60, NOW + 69)) == 10 * 5
