"""What a site's temperatures are like: their distribution, seasons and gaps."""

from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour
from tempcast.verification.truth import Truth

_STRETCHES = 60
_GAPS_NAMED = 3


@dataclass(frozen=True)
class Description:
    first: Hour
    last: Hour
    temperatures: Floats  # every one that is known
    provisional: int  # hours
    seasons: Floats  # (12, 3) the 10th, 50th and 90th percentile in each month; NaN for a month without a day's data
    edges: Ints  # the hours that cut the history into equal stretches
    missing: Floats  # the share of each stretch
    longest_gaps: list[tuple[Hour, int]]  # first hour and length

    @property
    def hours(self) -> int:
        return self.last - self.first + 1


def describe(truth: Truth) -> Description | None:
    history, hours = truth.history, truth.history.observed
    if not len(hours):
        return None
    rows = hours - history.start
    temperatures, months = history["t2m"][rows], truth.calendar(truth.history.hours)["month"][rows]
    seasons = np.full((12, 3), np.nan)
    for month in np.flatnonzero(np.bincount(months) >= DAY):
        seasons[month - 1] = np.percentile(temperatures[months == month], [10, 50, 90])
    edges = np.unique(np.linspace(hours[0], hours[-1] + 1, _STRETCHES + 1).round().astype(np.int64))
    gaps = np.diff(hours) - 1
    longest = np.argsort(-gaps, kind="stable")[:_GAPS_NAMED]
    return Description(
        int(hours[0]),
        int(hours[-1]),
        temperatures,
        int(history.provisional[rows].sum()),
        seasons,
        edges,
        missing=1 - np.diff(np.searchsorted(hours, edges)) / np.diff(edges),
        longest_gaps=[(int(hours[at]) + 1, int(gaps[at])) for at in longest if gaps[at]],
    )
