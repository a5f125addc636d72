import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

from tests.loggers import LATITUDE, LONGITUDE


def test_a_reanalysis_that_arrives_late_is_no_reason_to_train_afresh(travel, open_meteo, cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    cli("fetch", "--lat", LATITUDE, "--lon", LONGITUDE, "--from", "2025-10-01")
    cli("train", "--model", "dual", "--set", "network=false")
    for _ in range(2):  # past the monthly second look at the last three months
        travel.shift(timedelta(17))
        cli("fetch", "--all-sites")
        said = cli("train", "--model", "dual", "--update").stderr
        assert "Updating dual" in said and "afresh" not in said


def test_a_new_site_gets_a_week_from_dual_and_its_weights_are_shown(travel, open_meteo, cli):
    start = datetime.now(UTC) - timedelta(21)
    cli("fetch", "--lat", LATITUDE, "--lon", LONGITUDE, "--from", f"{start:%Y-%m-%d}")
    two_days, week = (table(cli, "forecast", "--model", "dual", "--hours", hours) for hours in (48, 168))
    assert len(week) == 168 and week.t2m[:48].tolist() == two_days.t2m.tolist()

    weights = table(cli, "explain")
    assert weights.groupby("kind").weight.sum().tolist() == pytest.approx([1, 1, 1], abs=1e-3)
    assert weights.time.dropna().tolist()[24:] == two_days.valid.tolist()
    assert weights[weights.variable == "guidance_cloud"].weight.max() > 0
    screen = cli("explain").stdout
    assert "forecast wind direction" in screen and "+46 to +48" in screen
    page = Path(cli("report").stdout.strip()).read_text("utf-8")
    assert "The past and coming hours that dual weighed" in page and "forecast cloud" in page

    travel.shift(timedelta(4))  # with nothing new, the readings have stopped and the guidance is late
    late = table(cli, "forecast", "--model", "dual", "--hours", 168, "--offline")
    assert len(late) == 168 and (late.q90 - late.q10)[0] > (week.q90 - week.q10)[0]


def table(cli, *arguments):
    return pd.read_csv(io.StringIO(cli(*arguments, "--format", "csv").stdout))
