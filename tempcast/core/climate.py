"""The normal course of a variable through the day and the year, as annual × daily harmonics."""

from functools import cache

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, EARLIEST, YEAR

_ANNUAL, _DAILY = 2, 3
_PARTS_OF_YEAR = 12
_RECENT = 20 * DAY


def harmonics(hours: Ints, period: int, count: int) -> Floats:
    """Sines, then cosines, of the first `count` harmonics, on a new last axis."""
    angle = (hours % period * (2 * np.pi / period)).astype(np.float32)[..., None]
    angles = angle * np.arange(1, count + 1, dtype=np.float32)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=-1)


def covers_year(hours: Ints) -> bool:
    """Whether these hours leave so little of the year out that an annual cycle can be fitted."""
    return len(np.unique(hours % YEAR * _PARTS_OF_YEAR // YEAR)) >= _PARTS_OF_YEAR - 1


def fit_climate(hours: Ints, values: Floats) -> Floats:
    """Coefficients for `normal_at`, from one variable's values. NaN is skipped.

    Annual harmonics fitted to part of a year extrapolate wildly, so such a series gets its recent daily cycle alone.
    """
    known = ~np.isnan(values)
    hours, values = hours[known], values[known].astype(np.float64)
    annual, daily = _cycles(hours)
    basis = (annual[:, :, None] * daily[:, None, :]).reshape(-1, annual.shape[1] * daily.shape[1]).astype(np.float64)
    weights = np.ones(len(hours))
    if not covers_year(hours):
        basis[:, 1 + 2 * _DAILY :] = 0
        weights = np.exp((hours - hours.max(initial=EARLIEST)) / _RECENT)
    weighted = basis.T * weights
    penalty = np.diag([1e-9] + [1.0] * (basis.shape[1] - 1))
    climate: Floats = np.linalg.solve(weighted @ basis + penalty, weighted @ values)
    return climate


def normal_at(climate: Floats, hours: Ints) -> Floats:
    """The normal value at hours of any shape."""
    if not hours.size:
        return np.empty(hours.shape, np.float32)
    first = hours.min()
    annual, daily = _cycles(np.arange(first, hours.max() + 1))
    normals: Floats = np.einsum("hd,hd->h", annual @ climate.astype(np.float32).reshape(annual.shape[1], -1), daily)
    return np.asarray(normals.take(hours - first))


def daily_mean(climate: Floats) -> Floats:
    """The same climate without its daily cycle."""
    return np.where(np.arange(len(climate)) % (1 + 2 * _DAILY) == 0, climate, 0)


def _cycles(hours: Ints) -> tuple[Floats, Floats]:
    return _cycle(YEAR, _ANNUAL).take(hours % YEAR, axis=0), _cycle(DAY, _DAILY).take(hours % DAY, axis=0)


@cache
def _cycle(period: int, count: int) -> Floats:
    return np.hstack([np.ones((period, 1), np.float32), harmonics(np.arange(period), period, count)])
