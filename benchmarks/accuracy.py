"""A model's accuracy and honesty on the test periods: `python -m benchmarks.accuracy`."""

from dataclasses import dataclass, replace

import numpy as np
import typer

from benchmarks.protocol import Task, coverage, crps, guided_tasks, history_tasks, markdown, observed, rmse
from tempcast.core.arrays import Floats
from tempcast.core.forecast import Forecasts, Run
from tempcast.core.periods import LOW, PERIODS, Period
from tempcast.engine.fitting import fit_version
from tempcast.engine.predicting import forecast_from


@dataclass(frozen=True)
class Extremes:
    """The highs or the lows that were observed, with what was forecast of them."""

    observed: Floats
    issued: Floats
    curve: Floats
    chance: Floats
    usual_chance: Floats  # the share of frosts within two weeks of that date, in the training years


def replay(task: Task, model: str) -> Forecasts:
    trained = fit_version(task.record.until(task.test_from), model, {}, 48)
    return forecast_from(trained, task.record, task.issued, Run(model, "backtest"), task.hours)


def observed_extremes(task: Task, period: Period, starts: np.ndarray) -> Floats:
    return period.observed(task.record.history.t2m_at(period.hours(starts)))


def extremes(task: Task, forecasts: Forecasts, period: Period) -> Extremes:
    found = forecasts.extremes[forecasts.extremes["kind"] == period.kind]
    found = found[~np.isnan(observed_extremes(task, period, found["start"]))]
    rows = np.searchsorted(forecasts.issued, found["issued"])[:, None]
    curve = period.extreme(forecasts.t2m[rows, period.hours(found["start"]) - found["issued"][:, None] - 1])
    past = np.array(period.starts(task.record.history.start, task.test_from - 14, task.record.site.solar_offset))
    past_values = observed_extremes(task, period, past)
    near = (np.abs((found["start"][:, None] - past + 4383) % 8766 - 4383) <= 14 * 24) & ~np.isnan(past_values)
    usual = (near & (past_values <= 0)).sum(axis=1) / np.maximum(near.sum(axis=1), 1)
    return Extremes(observed_extremes(task, period, found["start"]), found["t2m"], curve, found["chance"], usual)


def hourly_table(replays: list[tuple[Task, Forecasts]], *, mean: bool) -> str:
    scores = []
    for task, forecasts in replays:
        outcome = observed(task, forecasts)
        errors = (forecasts.t2m, forecasts.references["persistence"])
        scores.append([*(rmse(curve, outcome) for curve in errors), crps(forecasts.quantiles, outcome)])
        scores[-1].append(100 * coverage(forecasts, outcome))
    named = list(zip((task.name for task, _ in replays), np.array(scores), strict=True))
    named += [("mean", np.mean(scores, axis=0))] if mean else []
    rows = [(name, *(f"{score:.3f}" for score in row[:3]), f"{row[3]:.1f}%") for name, row in named]
    return markdown(["Site", "RMSE", "Persistence RMSE", "CRPS", "80% range covers"], rows)


def extremes_table(by_kind: dict[str, list[Extremes]]) -> str:
    rows = []
    for kind, sites in by_kind.items():
        for what in ("issued", "curve"):
            errors = [getattr(site, what) - site.observed for site in sites]
            biases, sizes = [np.mean(error) for error in errors], [np.abs(error).mean() for error in errors]
            rows.append((f"{kind}s, {what}", f"{np.mean(biases):+.2f}", np.abs(biases).mean(), np.mean(sizes)))
    return markdown(["", "Bias", "Mean absolute site bias", "MAE"], rows)


def frost_tables(lows: list[Extremes]) -> str:
    low, curve, chance, usual = (
        np.concatenate([getattr(site, name) for site in lows])
        for name in ("observed", "curve", "chance", "usual_chance")
    )
    frost, fifth = low <= 0, (chance * 5).astype(int)
    reliability = [
        (
            f"{20 * at}-{20 * at + 20}%",
            (fifth == at).sum(),
            *(f"{part[fifth == at].mean():.0%}" for part in (chance, frost)),
        )
        for at in np.unique(fifth)
    ]
    brier = [f"{np.mean((forecast - frost) ** 2):.4f}" for forecast in (chance, usual, 1.0 * (curve <= 0))]
    return "\n".join(
        [
            markdown(["Chance of frost", "Nights", "Mean chance", "Observed share"], reliability),
            markdown(["Brier score", "Of climatology", "Of a yes or no from the curve"], [brier]),
        ]
    )


def main(model: str = "auto", tuning: bool = False, every: int = 0) -> None:
    """--tuning scores the time before the test periods. --every issues more often than the protocol does."""
    groups = [history_tasks(tuning=tuning), guided_tasks(tuning=tuning)]
    if every:
        groups = [
            [replace(task, issued=np.arange(task.test_from, task.issued[-1], every)) for task in part]
            for part in groups
        ]
    history, guided = ([(task, replay(task, model)) for task in tasks] for tasks in groups)
    by_kind = {kind: [extremes(*pair, period) for pair in history + guided] for kind, period in PERIODS.items()}
    print(hourly_table(history, mean=True), hourly_table(guided, mean=False), sep="\n")
    print(extremes_table(by_kind), frost_tables(by_kind[LOW.kind]), sep="\n")


if __name__ == "__main__":
    typer.run(main)
