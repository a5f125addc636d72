"""The degree days of past calendar days, as observed and as forecast."""

from datetime import date
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.forecast import LEVELS
from tempcast.core.periods import MOST_MISSING_HOURS
from tempcast.core.site import Thresholds
from tempcast.verification.recent import Latest
from tempcast.verification.truth import on_clock

# Each quantile stands for the outcomes that are nearer to it in rank than to its neighbours.
_WEIGHTS = np.diff([0, *np.convolve(LEVELS, [0.5, 0.5], "valid"), 100]) / 100


class DaySums(NamedTuple):
    """Heating, cooling and growing, in °C·days."""

    start: Hour
    date: date
    observed: Floats
    forecast: Floats  # by the last forecast that had the whole day ahead, and NaN if none had


def past_degree_days(latest: Latest, thresholds: Thresholds, first: Hour, last: Hour) -> list[DaySums]:
    """Of the whole days from `first` to `last` that were observed. A missing hour or two is interpolated."""
    history, forecasts = latest.truth.history, latest.nearby
    first, last = max(first, history.start), min(last, history.end)
    around = np.arange(first - 1, last + 2)
    days = groupby(zip(on_clock(around, latest.truth.clock) // DAY, around.tolist(), strict=True), lambda pair: pair[0])
    ahead = np.where(forecasts.ahead, forecasts.valid, np.nan)
    begins, ends = np.fmin.reduce(ahead, axis=1), np.fmax.reduce(ahead, axis=1)
    sums = []
    for hours in [np.array([hour for _, hour in day]) for _, day in days][1:-1]:
        t2m = history.t2m_at(hours)
        known = ~np.isnan(t2m)
        if (~known).sum() > MOST_MISSING_HOURS:
            continue
        observed = thresholds.degree_days(np.interp(hours, hours[known], t2m[known])).sum(axis=1)
        forecast = np.full(len(observed), np.nan)
        for row in np.flatnonzero((begins <= hours[0]) & (ends >= hours[-1]))[-1:]:
            quantiles = forecasts.quantiles[row, hours - forecasts.issued[row] - 1]
            forecast = (thresholds.degree_days(quantiles) @ _WEIGHTS).sum(axis=1)
        sums.append(DaySums(int(hours[0]), to_datetime(int(hours[0]), latest.truth.clock).date(), observed, forecast))
    return sums
