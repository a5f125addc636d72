"""Replaying the past: forecasts as they would have been issued, by models trained only on what came before."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.arrays import Ints, known_mean
from tempcast.core.clock import DAY, EARLIEST, When, iso, parse_hour, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_HOURS, DEFAULT_MODEL, Forecasts, Run
from tempcast.core.record import Record
from tempcast.core.site import Site, check_name
from tempcast.engine.fitting import LONGEST_TRAINING
from tempcast.engine.lineup import Lineup
from tempcast.engine.replaying import Timetable, replay
from tempcast.jobs.train import check_hours
from tempcast.parallel.batch import Outcome, each_pair
from tempcast.parallel.workers import Workers
from tempcast.plugin.registry import model_name
from tempcast.results.replay import Replay
from tempcast.store import forecasts

MOST_ISSUES = 250_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """Times are as typed, on each site's own clock."""

    start: When
    end: When | None = None
    every: int = 7
    hours: int = DEFAULT_HOURS
    train_from: When | None = None
    retrain_every: int | None = None  # days
    options: Mapping[str, Any] = field(default_factory=dict)  # KEY for every model, or MODEL.KEY for one
    label: str = ""
    final_inputs: bool = False

    def __post_init__(self) -> None:
        check_hours(self.hours)
        if self.every < 1 or (self.retrain_every is not None and self.retrain_every < 1):
            raise UsageError("--every and --retrain-every must be at least 1.")
        if self.label:
            check_name(self.label, "label")

    def options_of(self, model: str) -> dict[str, Any]:
        """A model's own options win over those for every model."""
        return {
            key: value
            for wanted in ("", model)
            for typed, value in self.options.items()
            for owner, _, key in [typed.rpartition(".")]
            if owner.lower() == wanted.lower()
        }

    def check_owners(self, models: Sequence[str]) -> None:
        for typed in self.options:
            if (owner := typed.rpartition(".")[0]) and model_name(owner) not in models:
                raise UsageError(f"--set {typed} is for {owner}, which is not being replayed. Add --model {owner}.")

    def run_of(self, model: str) -> Run:
        options = {**self.options_of(model), **({"inputs": "final"} if self.final_inputs else {})}
        return Run(model, "backtest", " ".join(f"{key}={options[key]}" for key in sorted(options)), self.label)


def backtest(
    workspace: Workspace, sites: Sequence[Site], models: Sequence[str], plan: Plan, workers: Workers | None = None
) -> list[Outcome[Replay]]:
    names = [model_name(model) for model in models or [DEFAULT_MODEL]]
    plan.check_owners(names)
    lineups = {name: Lineup.of(name, plan.options_of(name)).complete() for name in names}

    def prepare(site: Site, model: str) -> Callable[[], tuple[Replay, list[Forecasts]]]:
        issued = _issue_hours(workspace, site, plan)
        train_from = parse_hour(plan.train_from, site.clock) if plan.train_from else EARLIEST
        first = max(train_from - lineups[model].window, int(issued[0]) - LONGEST_TRAINING)
        record = workspace.record(site, first, int(issued[-1]) + plan.hours + DAY)
        if plan.final_inputs:
            record = record.with_final_inputs()
        elif (prompt := workspace.prompt_start(site)) and prompt > issued[0]:
            log.warning("Before %s, %s has only final inputs, which flatter the scores.", iso(prompt), site.name)
        log.info("Replaying %d forecasts of %s for %s.", len(issued), model, site.name)
        return partial(_replay, record, model, plan, Timetable(issued, plan.hours, plan.retrain_every, train_from))

    def finish(site: Site, model: str, computed: tuple[Replay, list[Forecasts]]) -> Replay:
        result, parts = computed
        forecasts.replace_backtest(workspace.db, site, result.run, parts)
        return result

    return each_pair(list(product(sites, lineups)), prepare, finish, workers)


def _issue_hours(workspace: Workspace, site: Site, plan: Plan) -> Ints:
    first, last = workspace.known_past(site)
    start, end = parse_period(plan.start, plan.end, site.clock)
    if not first < start < last:
        raise TempcastError(f"--from must lie inside the history of {site.name}, {iso(first)} to {iso(last)}.")
    issued = np.arange(start, min(end, last if plan.end else last - 1) + 1, plan.every)
    if len(issued) > MOST_ISSUES:
        raise UsageError(f"That is {len(issued):,} forecasts, and the limit is {MOST_ISSUES:,}. Raise --every.")
    return issued


def _replay(record: Record, model: str, plan: Plan, timetable: Timetable) -> tuple[Replay, list[Forecasts]]:
    run, issued = plan.run_of(model), timetable.issued
    parts = replay(record, timetable, run, plan.options_of(model), clock.now())
    errors = np.concatenate([part.t2m - record.truth.t2m_at(part.valid) for part in parts])
    return Replay(run, len(issued), int(issued[0]), int(issued[-1]), float(np.sqrt(known_mean(errors**2)))), parts
