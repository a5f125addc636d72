"""Scores with their uncertainty, by resampling the test's weeks and the seeds.

An estimate is an array: its value first, then its value in each resample. All use the same resamples, so the
difference of two estimates is a paired one.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.papers.hourly import ISSUED, TEST_FROM
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY
from tempcast.core.periods import MOST_MISSING_HOURS, Period

Estimate = Floats

_RESAMPLES = 1000
_WEEKS = (ISSUED - TEST_FROM) // (7 * DAY)


def mean_of(values: Floats, weeks: Ints = _WEEKS) -> Estimate:
    """From (seeds, issues, any), with NaN where there is nothing to count."""
    of_week = np.equal.outer(weeks, np.unique(weeks)).astype(float)
    totals, counts = (part @ of_week for part in (np.nansum(values, axis=2), (~np.isnan(values)).sum(axis=2)))
    by_seed, by_week = _draws(len(values)), _draws(of_week.shape[1])
    estimate: Estimate = ((by_seed @ totals) * by_week).sum(axis=1) / ((by_seed @ counts) * by_week).sum(axis=1)
    return estimate


def share_positive(errors: Floats) -> Estimate:
    return mean_of(np.where(np.isnan(errors), np.nan, errors > 0))


def interval(estimate: Estimate) -> tuple[float, float]:
    low, high = np.quantile(estimate[1:], [0.025, 0.975])
    return float(low), float(high)


@dataclass(frozen=True)
class ExtremeErrors:
    """Each is (seeds, issues, periods)."""

    curve: Floats  # the forecast's own extreme minus the observed one
    at_hour: Floats  # the error at the hour of the observed extreme, as the study looks at it


def extreme_errors(forecast: Floats, observed: Floats, period: Period, solar_offset: int) -> ExtremeErrors:
    """For the periods of which all but two hours were both forecast and observed."""
    horizon = observed.shape[1]
    first = (period.first_hour - solar_offset - ISSUED - 1 + MOST_MISSING_HOURS) % DAY - MOST_MISSING_HOURS
    columns = period.hours(first[:, None] + np.arange(0, horizon, DAY))  # (issues, periods, hours)
    cells = np.arange(len(ISSUED))[:, None, None], columns.clip(0, horizon - 1)
    truth = np.where((columns >= 0) & (columns < horizon), observed[cells], np.nan)
    truth[np.isnan(truth).sum(axis=-1) > MOST_MISSING_HOURS] = np.nan
    curves = np.where(np.isnan(truth), np.nan, forecast[:, cells[0], cells[1]])
    hour = np.nan_to_num(period.sign * truth, nan=-np.inf).argmax(axis=-1)[None, ..., None]
    at_hour = np.take_along_axis(curves - truth, hour, axis=-1)[..., 0]
    return ExtremeErrors(period.extreme(curves) - period.extreme(truth), at_hour)


@cache
def _draws(count: int) -> Floats:
    """How often each of `count` things is drawn: once each, and then in every resample."""
    drawn = np.random.default_rng(count).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return np.vstack([np.ones(count), drawn])
