"""A single forecast with its summary: live, or as a hindcast."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tempcast.core.clock import HOUR, Hour, Instant
from tempcast.core.forecast import Run
from tempcast.core.record import Record
from tempcast.core.summary import Issued
from tempcast.engine.predicting import Forecaster
from tempcast.engine.summarising import summarise


@dataclass(frozen=True)
class Moment:
    """When a forecast is made."""

    kind: Literal["live", "hindcast"]
    issued: Hour  # the last hour of history that it may read
    made_at: Instant

    @property
    def known_by(self) -> Instant:
        """The forecast's own present. A hindcast knows nothing that came after its issue hour."""
        return self.made_at if self.kind == "live" else self.issued * HOUR


def issue(forecaster: Forecaster, record: Record, moment: Moment, hours: int, below: float | None = None) -> Issued:
    """`below` is another frost threshold, for the summary alone."""
    site = record.site
    draft = forecaster.draft(record, np.array([moment.issued]), moment.known_by)
    forecast = draft.forecasts(site, Run(forecaster.lineup.name, moment.kind), hours, moment.made_at)
    if below is not None:
        record = replace(record, site=replace(site, thresholds=replace(site.thresholds, frost=below)))
    return Issued(site, forecast, summarise(forecaster, record, draft, hours, moment.known_by // HOUR))
