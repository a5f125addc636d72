"""Noticing that a model's recent errors are well above its record."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tempcast.core.clock import DAY
from tempcast.verification.scorecard import Scorecard

RECENT_DAYS = 14
_FEWEST_RECENT_DAYS = 7
_FEWEST_EARLIER_DAYS = 28  # a shorter record says more about its weather than about the model
_WELL_ABOVE = 1.5
_MOST = 2 / 3  # of the recent forecasts must be worse than the record, so that one surprise is no drift


@dataclass(frozen=True)
class Drift:
    model: str
    rmse: float
    bias: float
    hours: int
    record: float
    held_out: bool  # the record is from training, for want of earlier scores


def find_drift(card: Scorecard, held_out_rmse: float | None = None) -> Drift | None:
    """Hold the last scored fortnight against the earlier scores, or else against the error in training."""
    day = card.issued // DAY
    is_recent = day > day.max() - RECENT_DAYS
    held_out = len(np.unique(day[~is_recent])) < _FEWEST_EARLIER_DAYS
    record = held_out_rmse if held_out else _rmse(card.forecasts[~is_recent])
    if record is None or len(np.unique(day[is_recent])) < _FEWEST_RECENT_DAYS:
        return None
    recent = card.forecasts[is_recent]
    worse = recent["square"] / recent["hours"] > record**2
    if _rmse(recent) <= _WELL_ABOVE * record or worse.mean() < _MOST:
        return None
    hours = int(recent["hours"].sum())
    return Drift(card.name, _rmse(recent), float(recent["error"].sum() / hours), hours, record, held_out)


def _rmse(forecasts: NDArray[np.void]) -> float:
    return float(np.sqrt(forecasts["square"].sum() / forecasts["hours"].sum()))
