"""A single forecast with its summary: live, or as a hindcast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tempcast.core.clock import HOUR, Hour, Instant
from tempcast.core.forecast import DEFAULT_HOURS, Run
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


def issue(forecaster: Forecaster, record: Record, moment: Moment, hours: int, below: Sequence[float] = ()) -> Issued:
    """`hours` count from the moment's present. `below` gives other frost thresholds, the main one first."""
    site, now = record.site, moment.known_by // HOUR
    draft = forecaster.draft(record, np.array([moment.issued]), hours, moment.known_by)
    run, leads = Run(forecaster.lineup.name, moment.kind), now - moment.issued + hours
    asked = replace(site, thresholds=replace(site.thresholds, frost=below[0])) if below else site
    # A site that asks for only a few hours must still be warned of tonight.
    summarised = max(hours, DEFAULT_HOURS) if hours == site.horizon else hours
    [(_, ensemble)] = draft.ensembles
    return Issued(
        site,
        draft.forecasts(asked, run, leads, moment.made_at),
        summarise(forecaster, record, draft, now, summarised, below),
        ensemble.members(slice(leads))[0].T,
    )
