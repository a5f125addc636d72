"""Sources that plugins add. The clock starts at 2026-03-10 06:20 UTC."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tempcast.core import clock
from tempcast.store import credits, guidance, history
from tests.data import hour
from tests.standins.server import OUTAGE, Reply, Standin

pytestmark = pytest.mark.usefixtures("travel", "open_meteo")

NOW = hour("2026-03-10T06:00Z")
FIRST_FETCH = ("fetch", "--source", "garden", "--lat", 48, "--lon", 11, "--from", "2026-02-20T00:00Z")


class WrfServer(Standin):
    """One run a day, whose temperature is a degree above the garden's."""

    def answer(self, call):
        hours = clock.current_hour() // 24 * 24 + np.arange(72)
        times = np.datetime_as_string(hours.astype("datetime64[h]"), "m").tolist()
        return Reply.json({"run": times[0], "time": times, "t2m": (11 + hours % 24 / 2).tolist()})


@pytest.fixture(autouse=True)
def garden(install):
    install("tests.plugin.garden")


@pytest.fixture
def wrf(install, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/tempcast-wrf")
    install("tempcast_wrf")
    with WrfServer() as server:
        monkeypatch.setenv("WRF_URL", server.url)
        yield server


def test_a_source_written_for_the_first_release_resumes_from_its_memo(cli, workspace, travel):
    assert "the garden's own logger" in cli(*FIRST_FETCH).stderr
    travel.shift(7200)
    assert "2 new hours" in cli("fetch").stdout
    assert sys.modules["tests.plugin.garden"].asked_since[-2:] == [hour("2026-02-20T00:00Z"), NOW]
    assert history.span(workspace.db, workspace.site())[1] == NOW + 2


def test_a_forecast_is_made_from_the_example_guidance(cli, wrf, workspace, travel):
    Path("alone.toml").write_text("guidance_models = []")
    cli(*FIRST_FETCH, "--config", "alone.toml")
    travel.shift(600)
    printed = cli("forecast", "--model", "nwp", "--format", "csv", "--config", "alone.toml").stdout
    forecast = pd.read_csv(io.StringIO(printed), parse_dates=["valid"])
    assert forecast.t2m.tolist() == (11 + forecast.valid.dt.hour / 2).tolist() and len(forecast) == 48
    assert len(wrf.calls) == 2 and len(guidance.load(workspace.db, workspace.site())) == 72
    assert credits.of(workspace.db, workspace.site()) == ["Forecasts from our own WRF runs"]


def test_one_source_of_guidance_fails_without_the_others(cli, wrf, workspace):
    wrf.fail(OUTAGE)
    assert "Check WRF_URL" in cli(*FIRST_FETCH, code=1).stderr
    assert "ecmwf_ifs025" in guidance.load(workspace.db, workspace.site()).models


def test_a_bug_in_a_source_of_guidance_costs_no_other_data(cli, wrf, workspace):
    wrf.fail(Reply.json({}))
    assert "guidance from wrf broke with KeyError('run')" in cli(*FIRST_FETCH, code=1).stderr
    assert guidance.span(workspace.db, workspace.site())[0] == workspace.span(workspace.site())[0]
