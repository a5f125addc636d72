"""Rain per hour, from values that may be running totals."""

from typing import NamedTuple

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour

_WET = 0.1  # mm
_PACKING_NOISE = 0.02  # mm by which a stored total can seem to fall
_CONVINCING_HOURS = 24


class Total(NamedTuple):
    """The rain from 00 UTC up to an hour."""

    hour: Hour
    mm: float


def is_cumulative(hours: Ints, mm: Floats, labelled: bool | None) -> bool | None:
    """Whether these are totals since 00 UTC, or None if that cannot be told.

    People regrid and de-accumulate files and the labels stay, so clear evidence in the values comes first:
    a total falls at 01 UTC and at no other hour, while hourly rain falls about as often as it rises.
    """
    before = _an_hour_earlier(hours, mm)
    after_rain, restarts = before > _WET, hours % DAY == 1
    falls = after_rain & (mm < before - _PACKING_NOISE)
    chances = int((after_rain & ~restarts).sum())
    falling = (falls & ~restarts).sum() / max(1, chances)
    if falling > 1 / 4:
        return False
    if falling > 1 / 20:  # totals that restart at other hours, or a mix of both kinds
        return False if labelled is False else None
    return True if chances >= _CONVINCING_HOURS and (falls & restarts).any() else labelled


def hourly_amounts(hours: Ints, totals: Floats, earlier: Total | None) -> Floats:
    """The rain of each hour, and NaN where the total of the hour before is missing."""
    before = _an_hour_earlier(hours, totals)
    if earlier and earlier.hour == hours[0] - 1:
        before[0] = earlier.mm
    # ERA5-Land accumulates from 00 UTC, and the 00 UTC value closes the previous day.
    amounts = np.where(hours % DAY == 1, totals, totals - before)
    return np.where(amounts < -_WET, np.nan, amounts)


def _an_hour_earlier(hours: Ints, values: Floats) -> Floats:
    return np.concatenate([[np.nan], np.where(np.diff(hours) == 1, values[:-1], np.nan)])
