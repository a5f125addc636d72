"""The dew point and the wet bulb that go with any model's temperatures.

Nothing is trained. The guidance's dew point is corrected by how it missed the site's readings in the last week.
The weights were chosen on data before the test periods; see benchmarks/humidity.py.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, carry_forward, faded_into, known_mean, or_zero
from tempcast.core.cases import Cases
from tempcast.core.clock import DAY
from tempcast.core.moisture import surface_pressure, wet_bulb
from tempcast.core.summary import Basis
from tempcast.learning.consensus import current

WINDOW = 7 * DAY

_NO_BIAS, _NO_CYCLE = 12, 8  # how many readings each assumption is worth: overall, and at one hour of the day
_LATEST, _FADING = 0.75, 16  # the share of the latest miss that carries on, and the hours over which it fades
_TOO_DRY = 0.12  # the guidance overdoes dry spells and damp ones by this share


@dataclass(frozen=True)
class Humidity:
    d2m: Floats  # (cases, leads), NaN where neither guidance nor readings tell it
    wet_bulb: Floats
    basis: NDArray[np.str_]  # (cases,) a Basis, or empty where nothing is known


def forecast_humidity(cases: Cases, t2m: Floats, elevation: float | None) -> Humidity:
    """`t2m` is the forecast for these cases, which must reach back through WINDOW."""
    readings, outlook = cases.past("d2m", WINDOW), current(cases.guidance(np.arange(1 - WINDOW, cases.horizon + 1)))
    guidance, dryness = known_mean(outlook.d2m, axis=2), known_mean(outlook.t2m - outlook.d2m, axis=2)
    misses = readings - guidance[:, :WINDOW]
    is_corrected = np.isfinite(misses).any(axis=1)
    unusual_dryness = dryness[:, WINDOW:] - known_mean(dryness[:, :WINDOW], axis=1)[:, None]
    correction = _coming_misses(misses, cases.horizon, _NO_BIAS) + _TOO_DRY * unusual_dryness
    guided = guidance[:, WINDOW:] + np.where(is_corrected[:, None], correction, 0)

    # Without guidance, the dew point is taken to stay as far under the day's mean temperature as it has been.
    level = _daily_mean(np.hstack([cases.past("t2m", WINDOW), t2m]))
    unguided = level[:, WINDOW:] + _coming_misses(readings - level[:, :WINDOW], cases.horizon, 0)

    d2m = np.minimum(faded_into(guided, unguided, DAY), t2m)
    pressure = surface_pressure(known_mean(cases.past("sp", DAY), axis=1), elevation)
    # A forecast is labelled by what most of its first day rests on.
    is_guided = np.isfinite(guided[:, :DAY]).mean(axis=1) >= 0.5
    basis = np.select(
        [is_guided & is_corrected, ~is_guided & np.isfinite(unguided[:, 0]), np.isfinite(guided).any(axis=1)],
        [Basis.CORRECTED, Basis.UNGUIDED, Basis.UNCORRECTED],
        "",
    )
    return Humidity(d2m.astype(np.float32), wet_bulb(t2m, d2m, pressure[:, None]).astype(np.float32), basis)


def _coming_misses(misses: Floats, horizon: int, prior: float) -> Floats:
    """From the last week's (cases, WINDOW): their mean, their daily cycle, and the latest one as it fades."""
    known, leads = ~np.isnan(misses), np.arange(1, horizon + 1)
    with np.errstate(invalid="ignore"):
        mean = (or_zero(misses).sum(axis=1) / (known.sum(axis=1) + prior))[:, None]
    by_day = (misses - mean).reshape(len(misses), -1, DAY)
    cycle = or_zero(by_day).sum(axis=1) / ((~np.isnan(by_day)).sum(axis=1) + _NO_CYCLE)
    cycle = (np.roll(cycle, 1, axis=1) + cycle + np.roll(cycle, -1, axis=1)) / 3
    unusual, age = carry_forward(misses - mean - np.tile(cycle, WINDOW // DAY), axis=1)
    latest = _LATEST * or_zero(unusual[:, -1:]) * np.exp(-(age[:, -1:] + leads) / _FADING)
    return np.asarray(mean + cycle[:, (leads - 1) % DAY] + latest)


def _daily_mean(values: Floats) -> Floats:
    """For each hour, the mean of the known values among the 24 around it."""
    first = np.clip(np.arange(values.shape[1]) - DAY // 2, 0, values.shape[1] - DAY)
    padded = np.pad(values, ((0, 0), (1, 0)), constant_values=np.nan)
    totals, counts = np.nancumsum(padded, axis=1), np.cumsum(~np.isnan(padded), axis=1)
    with np.errstate(invalid="ignore"):
        return np.asarray((totals[:, first + DAY] - totals[:, first]) / (counts[:, first + DAY] - counts[:, first]))
