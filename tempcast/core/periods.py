"""The days and nights in which highs and lows are taken.

They are in solar time and overlap a little, so that a frost night is cut neither at midnight nor before dawn.
"""

from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour

MOST_MISSING_HOURS = 2  # for a period's observed extreme to count


@dataclass(frozen=True)
class Period:
    kind: str
    first_hour: int  # solar
    length: int  # hours, both ends included
    sign: int  # the extreme is the largest of sign × temperature

    def starts(self, first: Hour, last: Hour, solar_offset: int) -> range:
        """The hours from `first` to `last` at which such a period begins."""
        return range(first + (self.first_hour - solar_offset - first) % DAY, last + 1, DAY)

    def hours(self, start: Ints) -> Ints:
        return start[..., None] + np.arange(self.length)

    def extreme(self, values: Floats, axis: int = -1) -> Floats:
        """The high or low along an axis, skipping NaN."""
        extreme: Floats = (np.fmax if self.sign > 0 else np.fmin).reduce(values, axis=axis)
        return extreme

    def observed(self, values: Floats) -> Floats:
        """The extreme of a period's readings on the last axis."""
        return np.where(np.isnan(values).sum(axis=-1) <= MOST_MISSING_HOURS, self.extreme(values), np.nan)


HIGH = Period("high", first_hour=7, length=13, sign=1)
LOW = Period("low", first_hour=19, length=14, sign=-1)
PERIODS = {period.kind: period for period in (HIGH, LOW)}
