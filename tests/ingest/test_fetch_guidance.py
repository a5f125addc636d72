"""Guidance from Open-Meteo. The clock starts at 2026-03-10 06:20 UTC."""

from copy import replace

import numpy as np
import pytest

from tempcast.core import clock
from tempcast.core.errors import TempcastError
from tempcast.core.history import History
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh, refresh_all
from tempcast.store import guidance, history, sites
from tests.data import hour
from tests.standins.open_meteo import error

pytestmark = pytest.mark.usefixtures("travel", "open_meteo")

NOW = hour("2026-03-10T06:00Z")


def imported(workspace, first=NOW - 20 * 24, last=NOW):
    site = sites.save(workspace.db, Site("orchard", 48, 11, source="table"))
    history.save(workspace.db, site, History.of(np.array([first, last]), {"t2m": np.array([1.0, 2.0])}))
    return site


def using(workspace, *models):
    return replace(workspace, settings=replace(workspace.settings, guidance_models=models))


def of_model(workspace, site, model):
    stored = guidance.load(workspace.db, site)
    return stored.where(stored.model == stored.models.index(model))


def past_calls(service):
    return [call for call in service.calls if "previous_runs" in call.path]


@pytest.mark.parametrize(
    ("model", "ages"),
    [
        ("ncep_gfs_global", [16, 40, 64, 88, 112, 136, 160]),
        ("ecmwf_ifs025", [11, 35, 59, 83, 107, 131, 155]),
        ("ecmwf_aifs025_single", [5, 29, 53, 77, 101, 125, 149]),
        ("dwd_icon_eu", [16, 40, 64, 88]),
        ("dwd_icon_d2", [16]),
    ],
)
def test_a_past_value_is_known_only_once_its_run_was_out(workspace, open_meteo, model, ages):
    site = imported(workspace)
    fetch(using(workspace, model))
    stored = of_model(workspace, site, model)
    past = stored.where(stored.known_at < clock.now())
    age = past.valid - past.known_at // 3600
    assert np.unique(age).tolist() == ages and past.valid.max() == NOW + ages[-1]
    runs = (past.valid - 24 * (np.searchsorted(ages, age) + 1)) // 6 * 6
    assert past.values[:, 0] == pytest.approx(open_meteo.weather.forecast(model, runs, past.valid, 11).t2m, abs=0.051)
    assert (runs + 8 <= past.known_at // 3600).all() and np.isfinite(past.values).all()
    issued = np.arange(NOW - 15 * 24, NOW + 1)
    assert np.isfinite(past.outlook(issued[:, None] + np.arange(1, ages[-1] + 1), issued * 3600).t2m).all()


def test_each_new_run_is_archived_as_known_at_its_download(workspace, travel):
    site, downloads = imported(workspace), []
    for seconds in (0, 600, 6 * 3600):
        travel.shift(seconds)
        downloads.append(clock.now())
        refresh(workspace, site)
    stored = of_model(workspace, site, "dwd_icon_global")
    live = stored.where(stored.known_at % 3600 != 0)
    assert np.unique(live.known_at).tolist() == [downloads[0], downloads[2]]
    assert live.valid.min() == NOW and live.valid.max() >= NOW + 6 + 168


def test_an_imported_site_gets_only_guidance_for_the_last_two_years_of_its_history(workspace, open_meteo):
    site = imported(workspace, hour("2015-01-01T00:00Z"), hour("2026-01-31T12:00Z"))
    fetched = fetch(using(workspace, "dwd_icon_global")).fetched[0]
    assert (fetched.added, fetched.prompt, fetched.site.source) == (0, 0, "table")
    assert not any("archive" in call.path for call in open_meteo.calls)
    assert [past_calls(open_meteo)[-1].get("start_date"), past_calls(open_meteo)[0].get("end_date")] == [
        "2024-02-02",
        "2026-02-07",
    ]
    open_meteo.calls.clear()
    fetch(using(workspace, "dwd_icon_global"), start="2015-01-01")
    assert [(call.get("start_date"), call.get("end_date")) for call in past_calls(open_meteo)] == [
        ("2024-01-01", "2024-02-01")
    ]
    assert guidance.span(workspace.db, site)[0] == hour("2024-01-19T00:00Z")


def test_history_from_before_the_archive_costs_no_past_forecasts(workspace, open_meteo):
    imported(workspace, hour("2013-01-01T00:00Z"), hour("2017-01-01T00:00Z"))
    fetch(workspace)
    assert open_meteo.weight == 4


@pytest.mark.parametrize(
    "models",
    [
        ("no_such_model", "ncep_gfs_global"),
        ("jma_msm", "ncep_gfs_global"),  # the reply does not say which of the two is left
        ("jma_msm", "ncep_gfs_global", "ecmwf_ifs025"),
        ("ncep_nbm_conus", "ncep_gfs_global"),  # it stays in the reply, without columns
    ],
)
def test_a_model_that_is_rejected_or_absent_does_not_stop_the_others(workspace, open_meteo, travel, caplog, models):
    site, workspace = imported(workspace), using(workspace, *models)
    fetch(workspace)
    assert guidance.load(workspace.db, site).models == tuple(sorted(models[1:]))
    stored = of_model(workspace, site, "ncep_gfs_global")
    assert stored.valid.min() == NOW - 20 * 24 and stored.valid.max() > NOW + 168
    assert f"Going on without the weather model {models[0]}" in caplog.text
    open_meteo.calls.clear()
    travel.shift(86_400)
    refresh(workspace, site)
    assert not past_calls(open_meteo)


def test_the_failure_of_every_model_is_an_error_that_the_next_refresh_makes_good(workspace, open_meteo):
    site = imported(workspace)
    open_meteo.fail(error(500, "Something went wrong"), when="previous_runs")
    with pytest.raises(TempcastError, match=r"past guidance.*Something went wrong"):
        fetch(workspace)
    assert guidance.span(workspace.db, site)[0] == NOW
    open_meteo.recover()
    assert refresh(workspace, site).guidance_span[0] == NOW - 20 * 24


def test_direction_is_where_the_wind_comes_from(workspace, open_meteo):
    site = imported(workspace)
    fetch(using(workspace, "ncep_gfs_global"))
    stored = guidance.load(workspace.db, site)
    truth, (speed, direction) = open_meteo.weather.truth(stored.valid, 11), stored.values[:, [2, 4]].T
    assert -speed * np.sin(np.radians(direction)) == pytest.approx(truth.u10, abs=0.2)
    assert -speed * np.cos(np.radians(direction)) == pytest.approx(truth.v10, abs=0.2)


@pytest.mark.parametrize(
    ("latitude", "longitude", "regional"),
    [
        (40.8, -73.9, {"ncep_hrrr_conus", "ncep_nbm_conus"}),
        (49.9, -119.5, {"ncep_hrrr_conus", "ncep_nbm_conus", "cmc_gem_hrdps"}),
        (48.1, 11.6, {"dwd_icon_d2", "dwd_icon_eu", "dmi_harmonie_arome_europe"}),
        (44.8, -0.6, {"meteofrance_arome_france", "dwd_icon_eu", "dmi_harmonie_arome_europe"}),
        (42.3, 18.8, {"dwd_icon_eu"}),  # just outside HARMONIE, as only the service knows
        (35.7, 139.7, {"jma_msm"}),
        (-22.9, -47.1, set()),
    ],
)
def test_a_place_gets_the_models_that_cover_it(workspace, open_meteo, travel, caplog, latitude, longitude, regional):
    site = fetch(workspace, latitude=latitude, longitude=longitude, start="2026-03-01").fetched[0].site
    world = {"ecmwf_ifs025", "ecmwf_aifs025_single", "dwd_icon_global", "ncep_gfs_global", "cmc_gem_gdps"}
    stored = guidance.load(workspace.db, site)
    assert set(stored.models) == set(stored.where(stored.valid < NOW).models) == world | regional
    open_meteo.calls.clear()
    travel.shift(86_400)
    refresh(workspace, site)
    assert open_meteo.weight == 2 + len(world | regional) / 2 and "WARNING" not in caplog.text


def test_a_site_without_readings_gets_guidance_at_once_and_the_past_with_its_readings(workspace, open_meteo, travel):
    site = sites.save(workspace.db, Site("orchard", 38, 114, watched=("/logger/*.csv",)))
    assert refresh_all(workspace, [site]).fetched[0].guidance_span == (NOW, NOW - 6 + 8 * 24 - 1)
    assert len(open_meteo.calls) == 1 and workspace.site().source is None
    history.save(workspace.db, site, History.of(np.array([NOW]), {"t2m": np.array([1.0])}))
    for _ in range(2):
        refresh(workspace, workspace.site())
    assert len(past_calls(open_meteo)) == 5 and guidance.span(workspace.db, site)[0] == NOW - 72


def test_a_listed_site_that_has_been_given_guidance_still_gets_its_history(workspace, monkeypatch):
    monkeypatch.setattr("tempcast.sources.spans.DEFAULT_START", NOW - 240)
    site = sites.save(workspace.db, Site("listed", 38, 114))
    assert refresh(workspace, site).guidance > 0
    assert refresh_all(workspace, [workspace.site()]).fetched[0].site.source == "open-meteo"


def test_guidance_can_be_turned_off(workspace, open_meteo):
    imported(workspace)
    assert fetch(using(workspace)).fetched[0].guidance_span is None and not open_meteo.calls
