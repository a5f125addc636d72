"""The errors of the dew point and the wet bulb: `python -m benchmarks.humidity`."""

from dataclasses import replace

import numpy as np
import typer

from benchmarks.protocol import Task, guided_tasks, markdown, rmse, young_tasks
from tempcast.core.arrays import Floats, known_mean
from tempcast.core.forecast import Run
from tempcast.core.moisture import surface_pressure, wet_bulb
from tempcast.engine.predicting import Draft, Forecaster
from tempcast.engine.training import train_model

HEADERS = ["Site", "Dew point", "Raw", "Share of raw", "Wet bulb", "Raw", "Wet bulb's bias", "Air", "80% range holds"]


def scores(name: str, task: Task, draft: Draft) -> list[object]:
    """Raw is the plain mean of the newest guidance. Where there is any, only the hours that it covers count."""
    forecasts = draft.forecasts(task.record.site, Run("auto", "backtest"), task.hours, 0)
    history, outlook = task.record.history, draft.cases.guidance(np.arange(1, task.hours + 1))
    raw_d2m = known_mean(outlook.d2m, axis=2)
    covered = np.isfinite(raw_d2m) | np.isnan(raw_d2m).all()
    t2m, d2m, measured = (
        np.where(covered, history[variable].take(forecasts.valid - history.start, mode="clip"), np.nan)
        for variable in ("t2m", "d2m", "sp")
    )
    pressure = surface_pressure(measured, None)

    def wetted(air: Floats, dew: Floats) -> Floats:
        return wet_bulb(air, np.minimum(air, dew), pressure)

    miss = forecasts.extras["wet_bulb"] - wetted(t2m, d2m)
    # The wet bulb's chances borrow the air's range, so that range should suit its errors too.
    holds = (forecasts.quantile(10) <= forecasts.t2m - miss) & (forecasts.t2m - miss <= forecasts.quantile(90))
    error, raw = rmse(forecasts.extras["d2m"], d2m), [""] * 3
    if np.isfinite(raw_d2m).any():
        raw_errors = rmse(raw_d2m, d2m), rmse(wetted(outlook.mean, raw_d2m), wetted(t2m, d2m))
        raw = [f"{raw_errors[0]:.2f}", f"{error / raw_errors[0]:.3f}", f"{raw_errors[1]:.2f}"]
    return [
        *(name, error, *raw[:2], rmse(miss, 0 * miss), raw[2], f"{np.nanmean(miss):+.2f}"),
        *(rmse(forecasts.t2m, t2m), f"{holds[np.isfinite(miss)].mean():.0%}"),
    ]


def main(tuning: bool = False) -> None:
    """--tuning scores the time before the test periods."""
    rows, long = [], guided_tasks(tuning=tuning)
    for task in long + ([] if tuning else young_tasks()):
        if np.isnan(task.record.history["d2m"]).all():
            continue
        forecaster = Forecaster.of(train_model(task.record.until(task.test_from), "auto", {}, task.hours))
        rows.append(scores(task.name, task, forecaster.draft(task.record, task.issued, task.hours)))
        if any(task is each for each in long):
            values = task.record.guidance.values * [1, np.nan, 1, 1, 1]
            bare = replace(task.record, guidance=replace(task.record.guidance, values=values))
            name = f"{task.name}, no dew point in the guidance"
            rows.append(scores(name, task, forecaster.draft(bare, task.issued, task.hours)))
    print(markdown(HEADERS, rows))


if __name__ == "__main__":
    typer.run(main)
