"""How fresh each site's data, models and forecasts are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, Hour, Instant
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import REFERENCES
from tempcast.core.site import Site
from tempcast.jobs.daily.models import UPDATE_AFTER, daily_models
from tempcast.jobs.export import STALE_AFTER
from tempcast.store import forecasts, guidance, versions

_OLDEST_READING = 2 * DAY
_OLDEST_MODEL = 3 * UPDATE_AFTER  # behind the readings: two updates in a row failed or were rejected


@dataclass(frozen=True)
class Freshness:
    site: Site
    last_reading: Hour | None
    guidance_to: Hour | None
    trained_to: Hour | None  # of the model that has seen the least
    forecast_at: Instant | None

    @property
    def stale(self) -> list[str]:
        return list(self._stale())

    def _stale(self) -> Iterator[str]:
        now = clock.current_hour()
        if self.last_reading is None or now - self.last_reading > _OLDEST_READING:
            yield "readings"
        if self.guidance_to is not None and self.guidance_to <= now:
            yield "guidance"
        if self.trained_to is None or (self.last_reading or now) - self.trained_to > _OLDEST_MODEL:
            yield "models"
        if self.forecast_at is None or clock.now() - self.forecast_at > STALE_AFTER:
            yield "forecast"


def status(workspace: Workspace, site: str | None = None) -> list[Freshness]:
    """Of one site, or of all."""
    return [_freshness(workspace, each) for each in workspace.chosen_sites(site, every=site is None)]


def frame(statuses: Sequence[Freshness]) -> pd.DataFrame:
    def times(name: str, seconds: int) -> pd.Series[pd.Timestamp]:
        counts = pd.Series([getattr(each, name) for each in statuses], dtype=float)
        return pd.to_datetime(counts * seconds, unit="s", utc=True)

    return pd.DataFrame(
        {
            "site": [each.site.name for each in statuses],
            **{name: times(name, HOUR) for name in ("last_reading", "guidance_to", "trained_to")},
            "forecast_at": times("forecast_at", 1),
            "status": ["stale" if each.stale else "ok" for each in statuses],
            "stale": [" ".join(each.stale) for each in statuses],
        }
    )


def _freshness(workspace: Workspace, site: Site) -> Freshness:
    db, models = workspace.db, daily_models(workspace, site)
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
    covered = guidance.span(db, site)
    return Freshness(
        site, last_reading, covered[1] if covered else None, min(trained, default=None), max(made, default=None)
    )
