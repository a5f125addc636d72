"""Training and updating a site's live models."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from tempcast.archive.growth import stamped
from tempcast.archive.models import record_of, training_record, usable
from tempcast.archive.workspace import Workspace
from tempcast.core.cases import LONGEST_HORIZON
from tempcast.core.clock import When, parse_hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_HOURS, DEFAULT_MODEL
from tempcast.core.site import Site
from tempcast.core.version import Trained, Version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import extend, train_model
from tempcast.store import versions
from tempcast.store.versions import Role
lazy from tempcast.parallel.batch import Outcome, each_pair
lazy from tempcast.parallel.workers import Workers

_CLEARLY_WORSE = 1.15  # times the error
_OUTGROWN = 1.25  # times the data

log = logging.getLogger(__name__)


class Rejected(TempcastError):
    """A new version was clearly worse than the current one."""


@dataclass(frozen=True)
class Training:
    options: Mapping[str, Any] = field(default_factory=dict)  # in an update, on top of the stored version's
    hours: int | None = None  # None: the site's horizon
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
    names = dict.fromkeys(Lineup.of(model, training.options).complete().name for model in models or [DEFAULT_MODEL])
    return train_pairs(workspace, list(product(sites, names)), training, workers)


def train_pairs(
    workspace: Workspace, pairs: Sequence[tuple[Site, str]], training: Training, workers: Workers | None = None
) -> list[Outcome[Version]]:
    def finish(site: Site, model: str, trained: Trained) -> Version:
        return replace(adopt(workspace, site, trained, training).version, horizon=trained.horizon)

    return each_pair(pairs, partial(training_job, workspace, training=training), finish, workers)


def training_job(workspace: Workspace, site: Site, model: str, training: Training) -> Callable[[], Trained]:
    """Read what a training needs, and return it as a job that can run anywhere."""
    current = versions.newest(workspace.db, site, model)
    options = {**(current.options if current and training.update else {}), **training.options}
    hours = check_hours(site.horizon if training.hours is None else training.hours)
    until = parse_hour(training.until, site.clock) if training.until else None
    record = training_record(workspace, site, until)
    previous = None
    if training.update and current:
        fits = current.options == options and (until is None or current.last <= until)
        if not (fits and (previous := usable(workspace, site, current, hours))):
            log.info("The stored %s cannot be continued, so it is trained afresh.", model)
    log.info("%s %s for %s.", "Updating" if previous else "Training", model, site.name)
    return partial(train_model, record, model, options, hours, previous.trained if previous else None)


def completing_job(
    workspace: Workspace, site: Site, model: str, hours: int, stored: Forecaster | None
) -> Callable[[], Trained]:
    """Train what a model lacks to forecast `hours` ahead: the extension of its usable version, or else everything."""
    if stored:
        log.info("Training %s for %s beyond two days.", model, site.name)
        record = record_of(workspace, site, stored.trained)
        return partial(extend, stored.trained, record, hours)
    current = versions.newest(workspace.db, site, model)
    return training_job(workspace, site, model, Training(current.options if current else {}, hours))


def keep(workspace: Workspace, site: Site, trained: Trained, role: Role = "live") -> Trained:
    """Store a new version, or the new extension of a stored one."""
    if not trained.version.id:
        return versions.save(workspace.db, site, stamped(workspace, site, trained), role)
    versions.save_extension(workspace.db, trained.version.id, trained.extension)
    return trained


def adopt(workspace: Workspace, site: Site, trained: Trained, training: Training) -> Trained:
    """Make a new version the live one, unless it is clearly worse than the one that it was meant to improve."""
    new, current = trained.version, versions.newest(workspace.db, site, trained.version.model)
    # Other options are the user's own choice, and a version that cannot forecast is no alternative.
    competes = current and not training.force and (training.update or new.options == current.options)
    if current and competes and _clearly_worse(new, current) and usable(workspace, site, current, DEFAULT_HOURS):
        versions.save(workspace.db, site, trained, "rejected")
        raise Rejected(
            f"The new {new.model} for {site.name} is clearly worse on held-out days than version {current.id}, which "
            "stays in use. Check the newest data, or add --force to `tempcast train`."
        )
    return keep(workspace, site, trained)


def check_hours(hours: int) -> int:
    if not 1 <= hours <= LONGEST_HORIZON:
        raise UsageError(f"A forecast reaches 1 to {LONGEST_HORIZON} hours ahead, not {hours}.")
    return hours


def _clearly_worse(new: Version, current: Version) -> bool:
    """The two were scored on different days, so each error is taken as a share of persistence's on the same days."""
    error, to_match = new.relative_error, current.relative_error
    if error is None or to_match is None:
        return False
    if new.last - new.first > _OUTGROWN * (current.last - current.first):
        to_match = max(to_match, 1)  # a lucky score on a short history must not block every later version
    return error > _CLEARLY_WORSE * to_match
