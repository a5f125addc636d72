"""Two months of 06:00 runs at Chicago, scored again from the exports alone."""

import io
import json
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scores import continuous, probability

from tests.loggers import LATITUDE, LONGITUDE, query
from tests.standins.open_meteo import DAILY_LIMIT
from tests.standins.server import OUTAGE

CLOCK = ZoneInfo("America/Chicago")  # goes forward on 8 March
DAYS = [date(2026, 2, 10) + timedelta(number) for number in range(60)]
MISSED, DOWN, OVER_QUOTA = DAYS[18], DAYS[30:32], DAYS[40]


def morning(day):
    return datetime(day.year, day.month, day.day, 6, 0, 20, tzinfo=CLOCK)


def table(cli, *arguments):
    return pd.read_csv(io.StringIO(cli(*arguments, "--format", "csv").stdout))


def test_sixty_days_of_weather_and_mishaps(travel, open_meteo, receiver, cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ecmwf_ifs025 ncep_gfs_global")
    travel.move_to(morning(DAYS[0]).timestamp() - 600)
    cli("fetch", "--site", "ohare", "--lat", LATITUDE, "--lon", LONGITUDE, "--from", "2026-01-15")
    for day in DAYS:
        if day == MISSED:
            continue
        travel.move_to(morning(day).timestamp())
        open_meteo.recover()
        if day in DOWN or day == OVER_QUOTA:
            open_meteo.fail(OUTAGE if day in DOWN else DAILY_LIMIT)
        pages = ["--no-pages"] * (day != DAYS[-1])
        printed = cli("daily", *pages, code=int(day in DOWN or day == OVER_QUOTA)).stdout
        if day == DAYS[10]:
            early = table(cli, "export", "history").set_index("time")

    forecasts, history = table(cli, "export", "forecasts"), table(cli, "export", "history").set_index("time")
    check_the_record(forecasts, receiver)
    check_the_history(early, history, open_meteo.weather)
    check_the_scores(forecasts, table(cli, "export", "extremes"), history, table(cli, "verify"))
    assert "days auto was off by" in printed
    assert json.loads(Path("store-reports/ohare.json").read_text())["issued"] == "2026-04-10T11:00:00Z"
    cli("status")


def check_the_record(forecasts, receiver):
    def local_times(model):
        return pd.to_datetime(forecasts[forecasts.model == model].issued.drop_duplicates()).dt.tz_convert(CLOCK)

    assert list(local_times("auto").dt.date) == [day for day in DAYS if day != MISSED]
    assert set(local_times("auto").dt.hour) == {6}
    assert set(DAYS) - set(local_times("persistence").dt.date) == {MISSED, *DOWN, OVER_QUOTA}
    assert set(forecasts.model) == {"auto", "persistence", "climatology", "nwp"}
    assert (forecasts.valid > forecasts.made_at).all()
    assert query("SELECT count(*) FROM versions WHERE model = 'auto'")[0][0] == 12  # 26 days grow to 85 by tenths

    warnings = [message["message"] for message in receiver.messages if message["title"].startswith("Frost risk")]
    assert len(warnings) == len(set(warnings)) > 10
    assert receiver.titles().count("tempcast daily failed in part") == 3


def check_the_history(early, history, weather):
    """The reanalysis runs five days late, and then replaces the provisional hours."""
    assert len(history) == len(pd.date_range(history.index[0], history.index[-1], freq="h")) == history.t2m.count()
    assert history.index[history.provisional][0] == "2026-04-06T00:00:00Z"
    settled = history.loc[early.index[early.provisional]]
    hours = pd.to_datetime(settled.index).as_unit("s").asi8 // 3600
    assert len(settled) > 100 and not settled.provisional.any()
    np.testing.assert_allclose(settled.t2m, weather.truth(hours, LONGITUDE).t2m, atol=0.051)
    assert (settled.t2m - early.t2m).abs().mean() > 0.1


def check_the_scores(forecasts, extremes, history, verified):
    def figures(model, truth, subject, **more):
        chosen = {"model": model, "truth": truth, "subject": subject, "by": "all", **more}
        rows = verified[(verified[list(chosen)] == pd.Series(chosen)).all(axis=1) & verified.versus.isna()]
        return rows.set_index("score")

    readings = history[["t2m", "provisional"]].rename(columns={"t2m": "observed"})
    pairs = forecasts.drop(columns="observed").join(readings, on="valid", how="inner")
    groups = pairs.groupby(["model", "provisional"])
    assert len(groups) == 8
    for (model, provisional), cases in groups:
        found = figures(model, "provisional" if provisional else "final", "hourly")
        errors, curves = cases.t2m - cases.observed, (xr.DataArray(cases.t2m), xr.DataArray(cases.observed))
        by_hand = [errors.mean(), errors.abs().mean(), (errors**2).mean() ** 0.5]
        oracle = [float(score(*curves)) for score in (continuous.additive_bias, continuous.mae, continuous.rmse)]
        assert found["count"]["mae"] == len(cases)
        assert list(found.value[["bias", "mae", "rmse"]]) == pytest.approx(by_hand, abs=1e-4)
        assert list(found.value[["bias", "mae", "rmse"]]) == pytest.approx(oracle, abs=1e-4)
        inside = cases.observed.between(cases.q10, cases.q90)
        assert found.value["coverage_80"] == pytest.approx(inside.mean(), abs=1e-3)

    final = history.t2m[~history.provisional]
    lows = extremes.query("model == 'auto' and kind == 'low'").groupby("issued").head(1)
    lows = lows[lows.end <= final.index[-1]]
    observed = np.array([final[night.start : night.end].min() for night in lows.itertuples()])
    found, frost = figures("auto", "final", "low", view="issued", ahead=1), figures("auto", "final", "frost", ahead=1)
    brier = probability.brier_score(xr.DataArray(lows.chance.to_numpy()), xr.DataArray(1.0 * (observed <= 0)))
    assert found.value["bias"] == pytest.approx((lows.t2m - observed).mean(), abs=1e-4)
    assert frost.value["misses"] == ((observed <= 0) & (lows.chance < 0.3)).sum()
    assert frost.value["brier"] == pytest.approx(float(brier), abs=1e-4)
