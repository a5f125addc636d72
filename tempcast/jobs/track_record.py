"""How a model's live forecasts have fared of late, in one cheap figure for the forecast screen."""

from dataclasses import dataclass

import numpy as np

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.forecast import Run
from tempcast.core.site import Site
from tempcast.store import forecasts

DAYS = 30


@dataclass(frozen=True)
class TrackRecord:
    forecasts: int
    rmse: float
    bias: float


def track_record(workspace: Workspace, site: Site, model: str) -> TrackRecord | None:
    """Against final truth only. None until there is some."""
    since = clock.current_hour() - DAYS * clock.DAY
    recent = forecasts.load(workspace.db, site, Run(model), since)
    truth = workspace.record(site, since).truth
    errors = recent.t2m - truth.t2m_at(recent.valid)
    scored = recent.ahead & ~np.isnan(errors) & ~np.isin(recent.valid, truth.hours[truth.provisional])
    if not scored.any():
        return None
    errors = errors[scored]
    return TrackRecord(int(scored.any(axis=1).sum()), float(np.sqrt(np.mean(errors**2))), float(errors.mean()))
