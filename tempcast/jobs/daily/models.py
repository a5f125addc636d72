"""Which models a site runs each day, and keeping them trained."""

import logging
from collections.abc import Sequence
from functools import partial

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY
from tempcast.core.errors import NotEnoughData
from tempcast.core.forecast import REFERENCES
from tempcast.core.site import Site
from tempcast.core.version import Trained, Version
from tempcast.jobs.daily.day import Day
from tempcast.jobs.train import (
    DEFAULT_MODEL,
    Rejected,
    Training,
    replacement_job,
    serving_version,
    train_pairs,
)
from tempcast.parallel.batch import each_pair
from tempcast.parallel.workers import Workers, attempt
from tempcast.store import versions

Pair = tuple[Site, str]

UPDATE_AFTER = 7 * DAY  # hours of readings that a model has not seen

log = logging.getLogger(__name__)


def daily_models(workspace: Workspace, site: Site) -> list[str]:
    """The site's own choice, or else `auto`, every trained model and the references. The references come last."""
    trained = [version.model for version in versions.current(workspace.db, site)]
    models = dict.fromkeys(site.models or [DEFAULT_MODEL, *trained, *REFERENCES])
    if len(models) > 1 and not workspace.has_current_guidance(site):
        models.pop("nwp", None)
    return sorted(models, key=REFERENCES.__contains__)


def train_missing(workspace: Workspace, pairs: Sequence[Pair], hours: int, workers: Workers, day: Day) -> list[Pair]:
    """Train the models that have no version that can serve, and return the pairs that now have one."""

    def finish(site: Site, model: str, trained: Trained) -> Version:
        return versions.save(workspace.db, site, trained, "live").version

    # A check that fails, as for a plugin that is gone, fails again in training and is reported there.
    check = partial(serving_version, workspace, hours=hours)
    missing = [pair for pair in pairs if not isinstance(attempt(partial(check, *pair)), Version)]
    untrained = set()
    for outcome in each_pair(missing, partial(replacement_job, workspace, hours=hours), finish, workers):
        if isinstance(outcome.result, Exception):
            untrained.add((outcome.site.id, outcome.model))
            # A reference that cannot be trained yet is only a missing yardstick.
            is_spare = outcome.model in REFERENCES and outcome.model not in outcome.site.models
            if not (is_spare and isinstance(outcome.result, NotEnoughData)):
                day.fail(outcome.site, outcome.model, outcome.result)
    return [(site, model) for site, model in pairs if (site.id, model) not in untrained]


def update_due(workspace: Workspace, pairs: Sequence[Pair], workers: Workers, day: Day) -> list[tuple[Site, Version]]:
    """Update the models that are a week behind the readings, and return the versions that were adopted."""
    due = [pair for pair in pairs if _is_due(workspace, *pair)]
    adopted = []
    for outcome in train_pairs(workspace, due, Training(update=True), workers):
        if isinstance(outcome.result, Rejected):
            log.warning("%s", outcome.result)
            day[outcome.site].rejected.append(outcome.model)
        elif isinstance(outcome.result, Exception):
            day.fail(outcome.site, f"update of {outcome.model}", outcome.result)
        else:
            day[outcome.site].updated.append(outcome.model)
            adopted.append((outcome.site, outcome.result))
    return adopted


def _is_due(workspace: Workspace, site: Site, model: str) -> bool:
    due_at = (versions.last_tried(workspace.db, site, model) or 0) + UPDATE_AFTER
    # The span is the quicker to read, but it counts a stuck sensor's readings, which teach nothing.
    return workspace.span(site)[1] >= due_at and workspace.last_reading(site) >= due_at
