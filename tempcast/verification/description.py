"""What a site's temperatures are like: their distribution, seasons and gaps. Successive stretches add up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour
from tempcast.verification.truth import Truth

_PARTS = 60
_GAPS_NAMED = 3


@dataclass(frozen=True)
class Description:
    lowest: float
    highest: float
    provisional: int  # hours
    histogram: Ints  # rows of a month, a whole degree Celsius and a number of hours. The first two may repeat.
    runs: Ints  # rows of the first and the last of some successive hours that have a temperature

    @classmethod
    def of(cls, truth: Truth) -> Self | None:
        history, hours = truth.history, truth.history.observed
        if not len(hours):
            return None
        rows = hours - history.start
        t2m = history["t2m"][rows]
        cells, counts = np.unique(
            np.rint(t2m).astype(int) * 12 + truth.calendar(hours)["month"] - 1, return_counts=True
        )
        histogram = np.column_stack([cells % 12 + 1, cells // 12, counts])
        breaks = np.flatnonzero(np.diff(hours) > 1)
        runs = np.column_stack([hours[np.append(0, breaks + 1)], hours[np.append(breaks, -1)]])
        return cls(float(t2m.min()), float(t2m.max()), int(history.provisional[rows].sum()), histogram, runs)

    def __add__(self, later: Self) -> Self:
        return type(self)(
            min(self.lowest, later.lowest),
            max(self.highest, later.highest),
            self.provisional + later.provisional,
            np.vstack([self.histogram, later.histogram]),
            np.vstack([self.runs, later.runs]),
        )

    @property
    def first(self) -> Hour:
        return int(self.runs[0, 0])

    @property
    def last(self) -> Hour:
        return int(self.runs[-1, 1])

    @property
    def hours(self) -> int:
        return self.last - self.first + 1

    @property
    def known(self) -> int:
        """How many of the hours have a temperature."""
        return int(self.counts.sum())

    @property
    def degrees(self) -> Ints:
        """The whole degrees Celsius from the lowest to the highest."""
        return np.arange(round(self.lowest), round(self.highest) + 1)

    @property
    def counts(self) -> Floats:
        """The hours nearest to each of `degrees`."""
        counts: Floats = self._by_month.sum(axis=0)
        return counts

    @property
    def seasons(self) -> Floats:
        """(12, 3) the 10th, 50th and 90th percentile in each month; NaN for a month without a day's data."""
        seasons, edges = np.full((12, 3), np.nan), np.append(self.degrees, self.degrees[-1] + 1) - 0.5
        for percentiles, counts in zip(seasons, self._by_month, strict=True):
            if counts.sum() >= DAY:
                percentiles[:] = np.interp([0.1, 0.5, 0.9], np.append(0, counts.cumsum()) / counts.sum(), edges)
        return seasons

    @cached_property
    def edges(self) -> Ints:
        """The hours that cut the history into equal parts."""
        return np.unique(np.linspace(self.first, self.last + 1, _PARTS + 1).round().astype(np.int64))

    @property
    def missing(self) -> Floats:
        """The share of each part."""
        bounds = self.runs + np.array([0, 1])
        known_by_end = np.diff(bounds).cumsum()
        known = np.interp(self.edges, bounds.ravel(), np.append(0, known_by_end.repeat(2)[:-1]))
        missing: Floats = 1 - np.diff(known) / np.diff(self.edges)
        return missing

    @property
    def longest_gaps(self) -> list[tuple[Hour, int]]:
        """The first hour and the length of each."""
        starts = self.runs[:-1, 1] + 1
        lengths = self.runs[1:, 0] - starts
        longest = np.argsort(-lengths, kind="stable")[:_GAPS_NAMED]
        return [(int(starts[at]), int(lengths[at])) for at in longest if lengths[at]]

    @cached_property
    def _by_month(self) -> Floats:
        month, degree, hours = self.histogram.T
        width = len(self.degrees)
        return np.bincount((month - 1) * width + degree - self.degrees[0], hours, 12 * width).reshape(12, width)
