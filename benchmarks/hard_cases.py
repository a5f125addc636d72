"""`auto` with little history, stale readings and poor guidance: `python -m benchmarks.hard_cases`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.protocol import (
    WEEK,
    Task,
    coverage,
    forecasts_of,
    guided_tasks,
    history_tasks,
    markdown,
    observed,
    rmse,
)
from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, HOUR
from tempcast.core.forecast import Forecasts, Run
from tempcast.core.record import Record
from tempcast.engine.fitting import fit_version
from tempcast.engine.predicting import forecast_from

RUN = Run("auto", "backtest")
SCORED = 28 * DAY


def short_history(task: Task, days: int, start: int) -> tuple[float, float, float]:
    """Train on the days before `start` alone and forecast the next four weeks: two RMSE ratios, and coverage."""
    record = task.record.since(start - days * DAY + 1)
    trained = fit_version(record.until(start), "auto", {}, 48)
    forecasts = forecast_from(trained, record, np.arange(start, start + SCORED, 7), RUN, task.hours)
    outcome = observed(task, forecasts)
    return ratio(forecasts, outcome, "persistence"), ratio(forecasts, outcome, "nwp"), coverage(forecasts, outcome)


def ratio(forecasts: Forecasts, outcome: Floats, reference: str) -> float:
    shared = np.where(np.isnan(forecasts.references[reference]), np.nan, outcome)
    if np.isnan(shared).all():
        return np.nan
    return rmse(forecasts.t2m, shared) / rmse(forecasts.references[reference], shared)


def short_history_rows(tasks: list[Task]) -> Iterator[list[object]]:
    """Four starts a site, 12 weeks apart, the last one ending with the test period."""
    for days in (14, 60, 200):
        results = []
        for task in tasks:
            starts = task.issued[-1] - SCORED - np.arange(4) * 84 * DAY
            results += [short_history(task, days, int(start)) for start in starts]
        persistence, nwp, covered = np.array(results).T
        ratios = [
            f"{part.mean():.2f} ({part.max():.2f})" if np.isfinite(part).all() else "" for part in (persistence, nwp)
        ]
        yield [days, len(results), *ratios, f"{covered.mean():.0%} ({covered.min():.0%})"]


def few_readings_rows(task: Task) -> Iterator[list[object]]:
    """Six starts, four weeks apart. Each trains on the three weeks before it, and forecasts the week after it."""
    history = task.record.history
    solar_hours = (history.hours + task.record.site.solar_offset) % DAY
    for name, kept in (("none", solar_hours < 0), ("00:00 to 09:00", solar_hours <= 9), ("all", solar_hours >= 0)):
        readings = replace(history, values=np.where(kept[:, None], history.values, np.nan))
        errors, raw_errors, covered = [], [], []
        for start in range(task.test_from, task.test_from + 6 * SCORED, SCORED):
            guidance = task.record.guidance.where(np.abs(task.record.guidance.valid - start) < 3 * WEEK)
            record = Record(task.record.site, readings.between(start - 3 * WEEK, start + WEEK), guidance=guidance)
            forecasts = forecasts_of(replace(task, record=record, issued=np.arange(start, start + WEEK, 7)), "auto")
            outcome = observed(task, forecasts)
            errors.append(rmse(forecasts.t2m, outcome))
            raw_errors.append(rmse(forecasts.references["nwp"], outcome))
            covered.append(coverage(forecasts, outcome))
        yield [task.name, name, np.mean(errors), np.mean(raw_errors), f"{np.mean(covered):.0%}"]


def degraded_rows(task: Task) -> Iterator[list[object]]:
    record, guidance = task.record, task.record.guidance
    trained = fit_version(record.until(task.test_from), "auto", {}, 48)

    def stale(hour: int) -> Record:
        return replace(record.since(hour - 100 * DAY), history=record.history.between(hour - 100 * DAY, hour - 7 * DAY))

    def late(hour: int) -> Record:
        return replace(
            record, guidance=guidance.where(np.abs(guidance.valid - hour) < 200).known_by((hour - DAY) * HOUR)
        )

    halved = replace(record, guidance=guidance.where((guidance.model % 2 == 0) & (guidance.valid // DAY % 3 > 0)))
    renamed = replace(record, guidance=replace(guidance, models=tuple(f"new {name}" for name in guidance.models)))
    for name, record_at in (
        ("as it came", lambda _: record),
        ("last reading a week old", stale),
        ("guidance a day late", late),
        ("half the models and a third of the days missing", lambda _: halved),
        ("only models never seen", lambda _: renamed),
    ):
        parts = [
            forecast_from(trained, record_at(hour), np.array([hour]), RUN, task.hours) for hour in task.issued[::3]
        ]
        t2m, low, high, nwp, outcome = np.concatenate(
            [
                [part.t2m, part.quantile(10), part.quantile(90), part.references["nwp"], observed(task, part)]
                for part in parts
            ],
            axis=1,
        )
        inside = ((low <= outcome) & (outcome <= high))[~np.isnan(outcome)]
        guided = np.where(np.isnan(nwp), np.nan, outcome)
        yield [task.name, name, rmse(t2m, guided), rmse(nwp, guided), np.mean(high - low), f"{inside.mean():.0%}"]


def main() -> None:
    guided = guided_tasks()
    headers = ["Days of history", "Runs", "RMSE / persistence (worst)", "RMSE / nwp (worst)", "Coverage (worst)"]
    print(markdown(headers, [*short_history_rows(history_tasks()), *short_history_rows(guided)]))
    headers = ["Site", "Readings", "RMSE at all hours", "nwp", "Coverage"]
    print(markdown(headers, [row for task in guided for row in few_readings_rows(task)]))
    headers = ["Site", "Inputs", "RMSE where there is guidance", "nwp", "Width of the 80% range", "Coverage"]
    print(markdown(headers, [row for task in guided for row in degraded_rows(task)]))


if __name__ == "__main__":
    main()
