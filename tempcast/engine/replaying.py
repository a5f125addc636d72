"""Forecasts as they would have been issued, by models trained only on what came before."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tempcast.core.arrays import Ints
from tempcast.core.clock import DAY, EARLIEST, Hour, Instant
from tempcast.core.forecast import Forecasts, Run
from tempcast.core.progress import track
from tempcast.core.record import Record
from tempcast.engine.predicting import forecast_from
from tempcast.engine.training import train_model

_ISSUES_AT_ONCE = 5000


@dataclass(frozen=True)
class Timetable:
    """The model is trained at the first issue hour, and again at the first one of each further term."""

    issued: Ints
    hours: int
    retrain_every: int | None = None  # days in a term
    train_from: Hour = EARLIEST


def replay(
    record: Record, timetable: Timetable, run: Run, options: Mapping[str, Any], made_at: Instant = 0
) -> list[Forecasts]:
    """The forecasts in order, in batches of bounded size."""
    issued, days, parts = timetable.issued, timetable.retrain_every, []
    terms = np.split(issued, np.flatnonzero(np.diff((issued - issued[0]) // (days * DAY))) + 1) if days else [issued]
    for term in track(terms, f"Replaying {run.model}") if days else terms:
        known = record.until(int(term[0])).since(timetable.train_from)
        trained = train_model(known, run.model, options, timetable.hours)
        for batch in np.array_split(term, -(-len(term) // _ISSUES_AT_ONCE)):
            parts.append(forecast_from(trained, record, batch, run, timetable.hours, made_at))
    return parts
