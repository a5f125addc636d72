"""Which models a site runs, and which of their stored versions can still forecast."""

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, Hour
from tempcast.core.forecast import DEFAULT_MODEL, REFERENCES
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.version import Version
from tempcast.engine.fitting import LONGEST_TRAINING
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.store import guidance, versions

UPDATE_AFTER = 7 * DAY  # hours of readings that a model has not seen


def site_models(workspace: Workspace, site: Site) -> list[str]:
    """The site's own choice, or else `auto`, every trained model and the references. The references come last."""
    trained = [version.model for version in versions.current(workspace.db, site)]
    models = dict.fromkeys(site.models or [DEFAULT_MODEL, *trained, *REFERENCES])
    if len(models) > 1 and not workspace.has_current_guidance(site):
        models.pop("nwp", None)
    return sorted(models, key=REFERENCES.__contains__)


def usable(workspace: Workspace, site: Site, version: Version | None, hours: int) -> Forecaster | None:
    """Load a version, unless its code has changed, its horizon is too short, or it missed the site's guidance."""
    if version is None:
        return None
    lineup = Lineup.of(version.model, version.options)
    covered = lineup.guided and not version.guided and guidance.span(workspace.db, site)
    missed_guidance = covered and covered[0] < version.last - 3 * DAY
    if version.code != lineup.code or version.horizon < hours or missed_guidance:
        return None
    return Forecaster(versions.load(workspace.db, version), lineup)


def is_due_for_update(workspace: Workspace, site: Site, model: str) -> bool:
    due_at = (versions.last_tried(workspace.db, site, model) or 0) + UPDATE_AFTER
    # The span is quicker to read, but it counts a stuck sensor's readings, from which nothing can be learned.
    return workspace.span(site)[1] >= due_at and workspace.last_reading(site) >= due_at


def training_record(workspace: Workspace, site: Site, lineup: Lineup, until: Hour | None) -> Record:
    last = workspace.span(site)[1] if until is None else min(until, workspace.span(site)[1])
    record = workspace.record(site, last - LONGEST_TRAINING, last, guided=lineup.guided)
    return record if until is None else record.until(until)
