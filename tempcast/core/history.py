"""An hourly series of the six variables, in °C, °C, hPa, m/s, m/s and mm per hour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import Hour

VARIABLES = ("t2m", "d2m", "sp", "u10", "v10", "tp")


@dataclass(frozen=True)
class History:
    """One row for every hour from `start`. Gaps are NaN."""

    start: Hour
    values: Floats  # (hours, variables)
    provisional: Mask  # (hours,) a better value is expected later
    late: Mask  # (hours,) the reading was taken after its hour, so a forecast issued then could not have it

    @classmethod
    def blank(cls, start: Hour = 0, end: Hour = -1) -> Self:
        count = max(0, end - start + 1)
        return cls(start, np.full((count, len(VARIABLES)), np.nan), np.zeros(count, bool), np.zeros(count, bool))

    @classmethod
    def of(
        cls, hours: Ints, columns: Mapping[str, Floats], provisional: Mask | bool = False, late: Mask | bool = False
    ) -> Self:
        """Build a series from distinct hours in any order, and any of the variables."""
        if not len(hours):
            return cls.blank()
        history = cls.blank(int(hours.min()), int(hours.max()))
        rows = hours - history.start
        for variable, column in columns.items():
            history.values[rows, VARIABLES.index(variable)] = column
        history.provisional[rows] = provisional
        history.late[rows] = late
        return history

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, variable: str) -> Floats:
        return self.values[:, VARIABLES.index(variable)]

    @property
    def end(self) -> Hour:
        return self.start + len(self) - 1

    @property
    def hours(self) -> Ints:
        return np.arange(self.start, self.end + 1)

    @property
    def observed(self) -> Ints:
        """The hours that have a temperature."""
        return self.hours[~np.isnan(self["t2m"])]

    def between(self, start: Hour, end: Hour) -> Self:
        """A copy that spans exactly these hours, with gaps where this series does not reach."""
        part = self.blank(start, end)
        first, last = max(start, self.start), min(end, self.end)
        if first <= last:
            into, out_of = slice(first - start, last - start + 1), slice(first - self.start, last - self.start + 1)
            part.values[into] = self.values[out_of]
            part.provisional[into] = self.provisional[out_of]
            part.late[into] = self.late[out_of]
        return part

    def until(self, end: Hour) -> Self:
        return self.between(self.start, min(end, self.end))

    def t2m_at(self, hours: Ints) -> Floats:
        """Temperatures at hours of any shape, NaN outside the series."""
        padded = np.concatenate([[np.nan], self["t2m"], [np.nan]])
        t2m: Floats = padded.take(hours - self.start + 1, mode="clip")
        return t2m
