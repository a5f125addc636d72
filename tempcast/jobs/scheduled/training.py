"""Training the models that a run needs, and keeping them up to date."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from tempcast.archive.models import is_due_for_update, live_forecaster, usable
from tempcast.archive.workspace import Workspace
from tempcast.core.attempts import attempt
from tempcast.core.errors import NotEnoughData
from tempcast.core.forecast import REFERENCES
from tempcast.core.site import Site
from tempcast.core.version import Trained, Version
from tempcast.engine.predicting import Forecaster
from tempcast.jobs.train import (
    Rejected,
    Training,
    completing_job,
    keep,
    train_pairs,
)
from tempcast.parallel.batch import each_pair
from tempcast.parallel.workers import Workers
from tempcast.results.run import RunLog
from tempcast.store import versions

Pair = tuple[Site, str]

log = logging.getLogger(__name__)


def train_missing(workspace: Workspace, pairs: Sequence[Pair], workers: Workers, run: RunLog) -> list[Pair]:
    """Train what the models lack to forecast their site's horizon, and return the pairs that now can."""

    def stored(site: Site, model: str) -> Forecaster | None:
        if run.job == "hourly":  # a version that the record has outgrown still forecasts, and can wait for `daily`
            return usable(workspace, site, versions.newest(workspace.db, site, model), site.horizon)
        return live_forecaster(workspace, site, model, site.horizon)

    def is_ready(site: Site, model: str) -> bool:
        return (forecaster := stored(site, model)) is not None and forecaster.trained.horizon >= site.horizon

    def prepare(site: Site, model: str) -> Callable[[], Trained]:
        return completing_job(workspace, site, model, site.horizon, stored(site, model))

    def finish(site: Site, model: str, trained: Trained) -> Version:
        return keep(workspace, site, trained).version

    # A check that fails, as for a plugin that is gone, fails again in training and is reported there.
    missing = [pair for pair in pairs if attempt(partial(is_ready, *pair)) is not True]
    untrained = set()
    for outcome in each_pair(missing, prepare, finish, workers):
        if isinstance(outcome.result, Exception):
            untrained.add((outcome.site.id, outcome.model))
            # A reference that cannot be trained yet is only a missing yardstick.
            is_spare = outcome.model in REFERENCES and outcome.model not in outcome.site.models
            if not (is_spare and isinstance(outcome.result, NotEnoughData)):
                run.fail(outcome.site, outcome.model, outcome.result)
    return [(site, model) for site, model in pairs if (site.id, model) not in untrained]


def update_due(
    workspace: Workspace, pairs: Sequence[Pair], workers: Workers, run: RunLog
) -> list[tuple[Site, Version]]:
    """Update the models that are behind the readings, and return the versions that were adopted."""
    due = [pair for pair in pairs if is_due_for_update(workspace, *pair)]
    adopted = []
    for outcome in train_pairs(workspace, due, Training(update=True), workers):
        if isinstance(outcome.result, Rejected):
            log.warning("%s", outcome.result)
            run[outcome.site].rejected.append(outcome.model)
        elif isinstance(outcome.result, Exception):
            run.fail(outcome.site, f"update of {outcome.model}", outcome.result)
        else:
            run[outcome.site].updated.append(outcome.model)
            adopted.append((outcome.site, outcome.result))
    return adopted
