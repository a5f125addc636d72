"""A model's accuracy and honesty on the test periods: `python -m benchmarks.accuracy [PART]...`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Annotated

import numpy as np
import typer

from benchmarks.protocol import (
    Task,
    coverage,
    crps,
    forecasts_of,
    guided_tasks,
    history_tasks,
    markdown,
    observed,
    rmse,
    week_tasks,
    young_tasks,
)
from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY
from tempcast.core.forecast import Forecasts
from tempcast.core.periods import LOW, PERIODS, Period

type Replays = list[tuple[Task, Forecasts]]

_AGAINST_RAW = ["RMSE", "Raw guidance", "Share of raw", "80% range covers"]


@dataclass(frozen=True)
class Extremes:
    """The highs or the lows that were observed, with what was forecast of them."""

    observed: Floats
    issued: Floats
    curve: Floats
    chance: Floats
    usual_chance: Floats  # the share of frosts within two weeks of that date, in the training years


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


def hourly_table(replays: Replays) -> str:
    def scores(task: Task, forecasts: Forecasts) -> list[float]:
        outcome = observed(task, forecasts)
        errors = (rmse(curve, outcome) for curve in (forecasts.t2m, forecasts.references["persistence"]))
        return [*errors, crps(forecasts.quantiles, outcome), coverage(forecasts, outcome)]

    return _by_site(["RMSE", "Persistence RMSE", "CRPS", "80% range covers"], replays, scores)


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


def against_raw(task: Task, forecasts: Forecasts, leads: slice = slice(None)) -> list[float]:
    """Over the hours that guidance covers."""
    raw = forecasts.references["nwp"]
    outcome = np.full(raw.shape, np.nan)
    outcome[:, leads] = np.where(np.isnan(raw), np.nan, observed(task, forecasts))[:, leads]
    error, raw_error = rmse(forecasts.t2m, outcome), rmse(raw, outcome)
    return [error, raw_error, error / raw_error, coverage(forecasts, outcome)]


def week_table(task: Task, forecasts: Forecasts) -> str:
    spans = {str(day + 1): (day, day + 1) for day in range(7)} | {"1-2": (0, 2), "3-7": (2, 7)}
    named = [(name, against_raw(task, forecasts, slice(low * DAY, top * DAY))) for name, (low, top) in spans.items()]
    return markdown(["Day", *_AGAINST_RAW], _rows(named))


def _by_site(headers: list[str], replays: Replays, score: Callable[[Task, Forecasts], list[float]]) -> str:
    named = [(task.name, score(task, forecasts)) for task, forecasts in replays]
    return markdown(["Site", *headers], _rows([*named, ("mean", np.mean([row for _, row in named], axis=0))]))


def _rows(named: Iterable[tuple[str, Sequence[float] | Floats]]) -> list[tuple[str, ...]]:
    """The last score of each row is a share."""
    return [(name, *(f"{score:.3f}" for score in scores[:-1]), f"{scores[-1]:.1%}") for name, scores in named]


class Part(StrEnum):
    HISTORY = "history"
    GUIDED = "guided"
    WEEK = "week"
    YOUNG = "young"
    FIRST_DAYS = "first-days"


def tables(part: Part, model: str, *, tuning: bool, every: int) -> list[str]:
    protocols: dict[Part, Callable[..., list[Task]]] = {
        Part.HISTORY: history_tasks,
        Part.GUIDED: guided_tasks,
        Part.WEEK: week_tasks,
        Part.YOUNG: young_tasks,
        Part.FIRST_DAYS: partial(young_tasks, first_days=True),
    }
    tasks = protocols[part](tuning=tuning)
    if every:
        tasks = [replace(task, issued=np.arange(task.test_from, task.issued[-1], every)) for task in tasks]
    replays = [(task, forecasts_of(task, model)) for task in tasks]
    if part is Part.WEEK:
        return [week_table(*replays[0])]
    if part in (Part.YOUNG, Part.FIRST_DAYS):
        return [_by_site(_AGAINST_RAW, replays, against_raw)]
    by_kind = {kind: [extremes(*pair, period) for pair in replays] for kind, period in PERIODS.items()}
    return [hourly_table(replays), extremes_table(by_kind), frost_tables(by_kind[LOW.kind])]


def main(
    parts: Annotated[list[Part] | None, typer.Argument()] = None,
    model: str = "auto",
    tuning: bool = False,
    every: int = 0,
) -> None:
    """--tuning scores the time before the test periods. --every issues more often than the protocol does."""
    for part in parts or Part:
        print(f"## {part}\n", *tables(part, model, tuning=tuning, every=every), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
