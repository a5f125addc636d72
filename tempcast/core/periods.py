"""The days and nights in which highs and lows are taken.

They are in solar time and overlap a little, so that a frost night is cut neither at midnight nor before dawn.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour, to_datetime

MOST_MISSING_HOURS = 2  # for a period's observed extreme to count
_ROUNDING = 0.005  # °C, so that a reading of 28 °F reaches a threshold of 28 °F, however each was rounded


@dataclass(frozen=True)
class Period:
    kind: str
    first_hour: int  # solar
    length: int  # hours, both ends included
    sign: int  # the extreme is the largest of sign × temperature
    event: str  # what it is called when the threshold is passed
    hands_over: int  # the hour on the site's clock from which the next such period leads

    def starts(self, first: Hour, last: Hour, solar_offset: int) -> range:
        """The hours from `first` to `last` at which such a period begins."""
        return range(first + (self.first_hour - solar_offset - first) % DAY, last + 1, DAY)

    def leads_until(self, end: Hour, clock: tzinfo) -> datetime:
        """When the period that ends at this hour stops being "tonight" or "today"."""
        day = to_datetime(end + DAY // 2 - self.hands_over, clock).date()
        return datetime.combine(day, time(self.hands_over), clock)

    def date_of(self, end: Hour, clock: tzinfo) -> date:
        """A night has the date of its evening."""
        return (self.leads_until(end, clock) - timedelta(hours=12)).date()

    def is_past(self, t2m: float, threshold: float) -> bool:
        return self.sign * t2m >= self.sign * threshold - _ROUNDING

    def hours(self, start: Ints) -> Ints:
        return start[..., None] + np.arange(self.length)

    def extreme(self, values: Floats, axis: int = -1) -> Floats:
        """The high or low along an axis, skipping NaN."""
        extreme: Floats = (np.fmax if self.sign > 0 else np.fmin).reduce(values, axis=axis)
        return extreme

    def observed(self, values: Floats) -> Floats:
        """The extreme of a period's readings on the last axis."""
        return np.where(np.isnan(values).sum(axis=-1) <= MOST_MISSING_HOURS, self.extreme(values), np.nan)


HIGH = Period("high", first_hour=7, length=13, sign=1, event="heat", hands_over=17)
LOW = Period("low", first_hour=19, length=14, sign=-1, event="frost", hands_over=5)
PERIODS = {period.kind: period for period in (HIGH, LOW)}
