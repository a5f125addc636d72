"""Training and updating a site's live models."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.cases import LONGEST_HORIZON
from tempcast.core.clock import Hour, When, parse_hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.version import Trained, Version
from tempcast.engine.fitting import LONGEST_TRAINING, fit_version
from tempcast.engine.lineup import Lineup
from tempcast.parallel.batch import Outcome, each_pair
from tempcast.parallel.workers import Workers
from tempcast.store import guidance, versions

DEFAULT_MODEL = "auto"
DEFAULT_HOURS = 48
_CLEARLY_WORSE = 1.15  # times the error
_OUTGROWN = 1.25  # times the data

log = logging.getLogger(__name__)


class Rejected(TempcastError):
    """A new version was clearly worse than the current one."""


@dataclass(frozen=True)
class Training:
    options: Mapping[str, Any] = field(default_factory=dict)  # in an update, on top of the stored version's
    hours: int | None = None  # None keeps the stored version's horizon
    until: When | None = None
    update: bool = False
    force: bool = False


def train(
    workspace: Workspace,
    sites: Sequence[Site],
    models: Sequence[str],
    training: Training,
    workers: Workers | None = None,
) -> list[Outcome[Version]]:
    names = dict.fromkeys(Lineup.of(model, training.options).name for model in models or [DEFAULT_MODEL])
    return train_pairs(workspace, list(product(sites, names)), training, workers)


def train_pairs(
    workspace: Workspace, pairs: Sequence[tuple[Site, str]], training: Training, workers: Workers | None = None
) -> list[Outcome[Version]]:
    def finish(site: Site, model: str, trained: Trained) -> Version:
        return adopt(workspace, site, trained, training).version

    return each_pair(pairs, partial(training_job, workspace, training=training), finish, workers)


def training_job(workspace: Workspace, site: Site, model: str, training: Training) -> Callable[[], Trained]:
    """Read what a training needs, and return it as a job that can run anywhere."""
    current = versions.newest(workspace.db, site, model)
    options = {**(current.options if current and training.update else {}), **training.options}
    lineup = Lineup.of(model, options)
    horizon = check_hours(training.hours or (current.horizon if current else DEFAULT_HOURS))
    until = parse_hour(training.until, site.clock) if training.until else None
    record = training_record(workspace, site, lineup, until)
    previous = None
    if training.update and current:
        fits = (current.code, current.horizon, current.options) == (lineup.code, horizon, options)
        if fits and (until is None or current.last <= until):
            previous = versions.load(workspace.db, current)
        else:
            log.info("The stored %s cannot be continued with these settings, so it is trained afresh.", model)
    log.info("%s %s for %s.", "Updating" if previous else "Training", model, site.name)
    return partial(fit_version, record, model, options, horizon, previous)


def replacement_job(workspace: Workspace, site: Site, model: str, hours: int) -> Callable[[], Trained]:
    """For a model with no version that can serve: keep its options, and reach at least as far as before."""
    current = versions.newest(workspace.db, site, model)
    options, horizon = (current.options, current.horizon) if current else ({}, DEFAULT_HOURS)
    return training_job(workspace, site, model, Training(options, max(hours, horizon)))


def training_record(workspace: Workspace, site: Site, lineup: Lineup, until: Hour | None) -> Record:
    last = workspace.span(site)[1] if until is None else min(until, workspace.span(site)[1])
    record = workspace.record(site, last - LONGEST_TRAINING, last, guided=lineup.guided)
    return record if until is None else record.until(until)


def adopt(workspace: Workspace, site: Site, trained: Trained, training: Training) -> Trained:
    """Make a new version the live one, unless it is clearly worse than the one that it was meant to improve."""
    new, current = trained.version, versions.newest(workspace.db, site, trained.version.model)
    if current and not training.force and _comparable(new, current, training.update) and _clearly_worse(new, current):
        versions.save(workspace.db, site, trained, "rejected")
        raise Rejected(
            f"The new {new.model} for {site.name} is clearly worse on held-out days than version {current.id}, which "
            "stays in use. Check the newest data, or add --force to `tempcast train`."
        )
    return versions.save(workspace.db, site, trained, "live")


def serving_version(workspace: Workspace, site: Site, model: str, hours: int) -> Version | None:
    """The model's live version, if it has one that can serve."""
    current = versions.newest(workspace.db, site, model)
    return current if current and is_usable(workspace, site, current, hours) else None


def is_usable(workspace: Workspace, site: Site, version: Version, hours: int) -> bool:
    """Whether a stored version can serve: the same code, a long enough horizon, and no guidance that it never saw."""
    lineup = Lineup.of(version.model, version.options)
    covered = lineup.guided and not version.guided and guidance.span(workspace.db, site)
    missed_guidance = covered and covered[0] < version.last - 3 * clock.DAY
    return version.code == lineup.code and version.horizon >= hours and not missed_guidance


def check_hours(hours: int) -> int:
    if not 1 <= hours <= LONGEST_HORIZON:
        raise UsageError(f"A forecast reaches 1 to {LONGEST_HORIZON} hours ahead, not {hours}.")
    return hours


def _comparable(new: Version, current: Version, update: bool) -> bool:
    """Other options are the user's explicit choice, and a version of other code or reach cannot serve anyway."""
    return (new.code, new.horizon) == (current.code, current.horizon) and (update or new.options == current.options)


def _clearly_worse(new: Version, current: Version) -> bool:
    """The two were held out on different days, so each is measured against persistence on its own."""
    error, to_match = (version.rmse / max(version.persistence_rmse, 0.01) for version in (new, current))
    if new.last - new.first > _OUTGROWN * (current.last - current.first):
        to_match = max(to_match, 1)  # or a lucky score on a short history would bar every later version
    return error > _CLEARLY_WORSE * to_match
