"""What each reading was expected to be, by the guidance where there is some and by the site's last weeks elsewhere."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tempcast.core.arrays import Floats, known_median
from tempcast.core.clock import DAY, Hour
from tempcast.core.doubts.trailing import mean_of_last
from tempcast.core.guidance import Guidance
from tempcast.core.history import History

_CLIMATE_DAYS, _BIAS_DAYS, _FEWEST_DAYS = 14, 5, 3
_LARGEST_BIAS = 8  # °C. A larger miss may be a fault, which must not come to look usual.


@dataclass(frozen=True)
class Witnesses:
    """Series in °C for the hours of a history. Each value was known at its hour, and is NaN where nothing was."""

    start: Hour
    climate: Floats  # the usual reading at that time of day
    guidance: Floats  # the median of the weather models
    expected: Floats  # the guidance less its usual bias, or else the climate, or at first the last day's mean

    @classmethod
    def of(cls, history: History, climate: Floats, guidance: Guidance) -> Self:
        median = known_median(guidance.latest(history.hours).t2m[:, 0])
        last_day = np.append(np.nan, mean_of_last(history["t2m"], DAY))[:-1]
        unguided = np.where(np.isnan(climate), last_day, climate)
        if np.isnan(median).all():
            return cls(history.start, climate, median, unguided)
        miss = history["t2m"] - median
        bias = np.nan_to_num(usual(np.where(np.abs(miss) < _LARGEST_BIAS, miss, np.nan), _BIAS_DAYS))
        return cls(history.start, climate, median, np.where(np.isnan(median), unguided, median + bias))


def usual(series: Floats, days: int = _CLIMATE_DAYS) -> Floats:
    """For each hour, the median at the same time of day over the days before it."""
    by_day = np.pad(series, (days * DAY, -len(series) % DAY), constant_values=np.nan).reshape(-1, DAY)
    before = sliding_window_view(by_day, days, axis=0)[:-1]
    enough = (~np.isnan(before)).sum(axis=-1) >= _FEWEST_DAYS
    return np.where(enough, known_median(before), np.nan).ravel()[: len(series)]
