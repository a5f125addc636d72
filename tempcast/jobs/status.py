"""How fresh each site's data, models and forecasts are."""

from tempcast.archive.models import UPDATE_AFTER, site_models
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import REFERENCES, STALE_AFTER
from tempcast.core.site import Site
from tempcast.results.status import Freshness
from tempcast.store import forecasts, guidance, versions

_OLDEST_READING = 2 * DAY
_OLDEST_MODEL = 3 * UPDATE_AFTER  # behind the readings: two updates in a row failed or were rejected


def status(workspace: Workspace, site: str | None = None) -> list[Freshness]:
    """Of one site, or of all."""
    return [_freshness(workspace, each) for each in workspace.chosen_sites(site, every=site is None)]


def _freshness(workspace: Workspace, site: Site) -> Freshness:
    db, models = workspace.db, site_models(workspace, site)
    try:
        last_reading = workspace.last_reading(site)
    except TempcastError:
        last_reading = None
    # Fresh references must not hide that the model which people rely on has stopped.
    watched = [model for model in models if model not in REFERENCES] or models
    trained = [version.last for version in versions.current(db, site) if version.model in watched]
    made = [
        int(forecasts.load(db, site, run, span[1], span[1]).made_at[0])
        for run in forecasts.runs(db, site, "live")
        if run.model in watched and (span := forecasts.span(db, site, run))
    ]
    guidance_to = covered[1] if (covered := guidance.span(db, site)) else None
    trained_to, forecast_at, now = min(trained, default=None), max(made, default=None), clock.current_hour()
    stale = {
        "readings": last_reading is None or now - last_reading > _OLDEST_READING,
        "guidance": guidance_to is not None and guidance_to <= now,
        "models": trained_to is None or (last_reading or now) - trained_to > _OLDEST_MODEL,
        "forecast": forecast_at is None or clock.now() - forecast_at > STALE_AFTER,
    }
    return Freshness(site, last_reading, guidance_to, trained_to, forecast_at, [name for name in stale if stale[name]])
