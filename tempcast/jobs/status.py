"""How fresh each site's data, models and forecasts are."""

import logging

from tempcast.archive.models import UPDATE_AFTER, main_models
from tempcast.archive.served import is_served_stale
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY
from tempcast.core.site import Site
from tempcast.results.status import Freshness
from tempcast.store import guidance, versions

_OLDEST_READING = 2 * DAY
_OLDEST_MODEL = 3 * UPDATE_AFTER  # behind the readings: two updates in a row failed or were rejected

log = logging.getLogger(__name__)


def status(workspace: Workspace, site: str | None = None) -> list[Freshness]:
    """Of one site, or of all."""
    return [_freshness(workspace, each) for each in workspace.chosen_sites(site, every=site is None)]


def _freshness(workspace: Workspace, site: Site) -> Freshness:
    db, models, now = workspace.db, main_models(workspace, site), clock.current_hour()
    last_reading = workspace.last_reading(site) if workspace.reading_span(site) else None
    guidance_to = covered[1] if (covered := guidance.span(db, site)) else None
    trained_to = min((version.last for version in versions.current(db, site) if version.model in models), default=None)
    stale = {
        # A site that has never had readings runs on its guidance.
        "readings": not covered if last_reading is None else now - last_reading > _OLDEST_READING,
        "guidance": guidance_to is not None and guidance_to <= now,
        "models": trained_to is None or (last_reading or trained_to) - trained_to > _OLDEST_MODEL,
        "forecast": is_served_stale(workspace, site),
    }
    standing = situation(workspace, site)
    for doubt in standing.doubts.values():
        log.warning("%s: %s", site.name, doubt)
    return Freshness(standing, last_reading, guidance_to, trained_to, [name for name in stale if stale[name]])
