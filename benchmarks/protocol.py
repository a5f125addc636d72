"""The sites, issue times and scores that every accuracy figure uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, HOUR, YEAR, Hour
from tempcast.core.forecast import LEVELS, Forecasts, Run
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.history import VARIABLES, History
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.engine.replaying import Timetable, replay
from tempcast.plugin.registry import installed

DATA = Path(__file__).parents[2] / "shared" / "data"
WEEK = 7 * DAY
_GUIDANCE = {"new_york": "new_york.week"}  # the file that has the wind's direction


@dataclass(frozen=True)
class Task:
    """Train on everything up to `test_from`, then issue at `issued`. Train again only if `retrain_every` says so."""

    record: Record
    test_from: Hour
    issued: Ints
    every: int
    hours: int
    retrain_every: int | None = None  # days

    @property
    def name(self) -> str:
        return self.record.site.name


def neural_models() -> list[str]:
    return [spec.name for spec in installed().models.values() if spec.target.startswith("tempcast_neural.")]


def history_tasks(*, tuning: bool = False) -> list[Task]:
    """The seven history sites. With `tuning`, the year before the test period stands in for it."""
    tasks = []
    for row in pd.read_csv(DATA / "sites.csv").to_dict("records"):
        record = Record(Site(row["site"], row["lat"], row["lon"]), read_history(DATA / f"{row['site']}.csv"))
        start = int(seconds([row["test_from"]])[0]) // HOUR - (YEAR if tuning else 0)
        tasks.append(Task(record, start, start + 73 * np.arange(119), 73, 48))
    return tasks


def guided_tasks(*, tuning: bool = False) -> list[Task]:
    """The two sites with guidance. With `tuning`, the four months before the test period stand in for it."""
    tasks = []
    for row in pd.read_csv(DATA / "guided.csv").to_dict("records"):
        history = read_history(DATA / f"{row['site']}.csv")
        guidance = read_guidance(DATA / f"{_GUIDANCE.get(row['site'], row['site'])}.guidance.csv.gz")
        start = int(seconds([row["test_from"]])[0]) // HOUR
        if tuning:
            history, start = history.until(start), start - YEAR // 3
        record = Record(Site(row["site"], row["lat"], row["lon"]), history, guidance=guidance)
        tasks.append(Task(record, start, np.arange(start, history.end - row["hours"] + 1, 18), 18, row["hours"]))
    return tasks


def week_tasks(*, tuning: bool = False) -> list[Task]:
    """New York to 168 hours, with past guidance as a new user can fetch it and live downloads in the test period."""
    task = guided_tasks(tuning=tuning)[0]
    record = replace(task.record, guidance=read_guidance(DATA / "new_york.fetched.guidance.csv.gz"))
    return [replace(task, record=record, issued=task.issued[task.issued <= record.history.end - WEEK], hours=WEEK)]


def young_tasks(*, tuning: bool = False, first_days: bool = False) -> list[Task]:
    """Five sites with one to four months of data, from their 14th day on, or else from their 1st day to their 10th."""
    days, tasks = 1 if first_days else 14, []
    for record, first in _stretches() if tuning else _young_sites():
        last = first + 10 * DAY if first_days else record.history.end - 48
        tasks.append(Task(record, first + days * DAY, np.arange(first + days * DAY, last + 1, 13), 13, 48, days))
    return tasks


def forecasts_of(task: Task, model: str, options: Mapping[str, Any] | None = None) -> Forecasts:
    """By the same code as `tempcast backtest`."""
    timetable = Timetable(task.issued, task.hours, task.retrain_every)
    parts = replay(task.record, timetable, Run(model, "backtest"), options or {})
    arrays = [name for name, value in vars(parts[0]).items() if isinstance(value, np.ndarray)]
    joined: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays}
    references = {name: np.concatenate([part.references[name] for part in parts]) for name in parts[0].references}
    return replace(parts[0], references=references, **joined)


def _young_sites() -> Iterator[tuple[Record, Hour]]:
    for row in pd.read_csv(DATA / "young" / "sites.csv").to_dict("records"):
        history = read_history(DATA / "young" / f"{row['site']}.csv")
        guidance = read_guidance(DATA / "young" / f"{row['site']}.guidance.csv.gz")
        record = Record(Site(row["site"], row["lat"], row["lon"]), history, guidance=guidance)
        yield record, int(seconds([row["first"]])[0]) // HOUR


def _stretches() -> Iterator[tuple[Record, Hour]]:
    """The young sites have no time before their test, so six weeks at a time of the guided sites' stand in for it."""
    for task in guided_tasks():
        history, guidance = task.record.history, task.record.guidance
        for first in range(int(guidance.valid.min()) + 2 * DAY, task.test_from - 6 * WEEK, 10 * WEEK):
            kept = (guidance.known_at >= (first - DAY) * HOUR) & (guidance.valid <= first + 7 * WEEK)
            readings = history.between(first, first + 6 * WEEK)
            yield Record(task.record.site, readings, guidance=guidance.where(kept)), first


def observed(task: Task, forecasts: Forecasts) -> Floats:
    """Every hour in the file counts, whatever quality control makes of it."""
    return task.record.history.t2m_at(forecasts.valid)


def rmse(forecast: Floats, outcome: Floats) -> float:
    return float(np.sqrt(np.nanmean((forecast - outcome) ** 2)))


def crps(quantiles: Floats, outcome: Floats) -> float:
    """Twice the mean pinball loss over the nine deciles, from quantiles at all of LEVELS."""
    excess, shares = outcome[..., None] - quantiles[..., 1:-1], np.array(LEVELS[1:-1]) / 100
    return float(2 * np.nanmean(np.maximum(shares * excess, (shares - 1) * excess)))


def coverage(forecasts: Forecasts, outcome: Floats) -> float:
    """The share of outcomes inside the 80% interval."""
    inside = (forecasts.quantile(10) <= outcome) & (outcome <= forecasts.quantile(90))
    return float(inside[~np.isnan(outcome)].mean())


def markdown(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    cells = ([f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) + "\n"


def seconds(times: Sequence[str] | pd.Series) -> Ints:
    return np.asarray(pd.to_datetime(pd.Series(times), utc=True).dt.as_unit("s").astype("int64"))


def read_history(path: Path) -> History:
    table = pd.read_csv(path)
    return History.of(
        seconds(table.time) // HOUR, {name: table[name].to_numpy() for name in VARIABLES if name in table}
    )


def read_guidance(path: Path) -> Guidance:
    table = pd.read_csv(path)
    model, models = pd.factorize(table.model, sort=True)
    values = table.reindex(columns=FIELDS).to_numpy(np.float64)
    return Guidance(tuple(models), model, seconds(table.known_at), seconds(table.valid) // HOUR, values)
