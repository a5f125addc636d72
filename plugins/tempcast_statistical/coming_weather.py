"""What `guided` reads for each case and lead: the guidance around that hour, and how it has erred of late."""

from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, known_mean
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.plugin import Cases, State
from tempcast_statistical.consensus import combine, mean_of_models

WINDOW = 7 * DAY
_AROUND = 6  # hours either side
_EARLIER_RUN = 12  # hours


@dataclass(frozen=True)
class ComingWeather:
    """Arrays of (cases, leads, ...)."""

    AGE = 0  # its position among the weather features

    first_guess: Floats  # from fixed rules, which the regressions correct; NaN without guidance
    weather: Floats  # features of the guidance, the hour and the season
    errors: Floats  # features of the latest readings
    age: Floats  # of the freshest guidance
    support: Floats


def describe(cases: Cases, consensus: State, *, seasonal: bool) -> ComingWeather:
    leads, horizon = cases.leads, cases.horizon
    reach = np.arange(1 - WINDOW, horizon + _AROUND + 1)
    whole = combine(consensus, cases.guidance(reach), cases.issued[:, None] + reach)
    ahead, outlook = slice(WINDOW, WINDOW + horizon), cases.guidance()
    curve = whole.t2m[:, ahead]

    def shifted(hours: int) -> Floats:
        return np.nan_to_num(whole.t2m[:, WINDOW + hours : WINDOW + hours + horizon] - curve)

    last_day = np.stack([shifted(hours) for hours in range(_AROUND - DAY + 1, _AROUND + 1, 3)], axis=-1)
    earlier = combine(consensus, cases.guidance(earlier=_EARLIER_RUN), cases.valid).t2m
    age = np.fmin.reduce(outlook.age, axis=2, initial=np.nan)
    cloud, wind = mean_of_models(outlook.cloud), mean_of_models(outlook.wind)
    weather = [
        age,
        *(shifted(hours) for hours in (-DAY, -6, -3, -1, 1, 3)),
        last_day.mean(axis=-1),
        np.ptp(last_day, axis=-1),
        curve - known_mean(whole.t2m[:, :WINDOW], axis=1)[:, None],
        curve * np.float32(seasonal),
        np.nan_to_num(earlier - curve),
        cloud,
        _smoothed(cloud),
        np.sqrt(np.maximum(wind, 0)),
        _smoothed(wind),
        np.sqrt(np.maximum(outlook.mean - mean_of_models(outlook.d2m), 0)),
        np.sqrt((whole.departures[:, ahead] ** 2).sum(axis=2)),
        *np.moveaxis(whole.departures[:, ahead], -1, 0),
        *np.moveaxis(harmonics(cases.valid, DAY, 2), -1, 0),
        *np.moveaxis(harmonics(cases.valid, YEAR, 1) * np.float32(seasonal), -1, 0),
    ]

    readings = cases.past("t2m", WINDOW)
    misses = readings - whole.t2m[:, :WINDOW]
    latest, staleness = (part[:, -1:] for part in carry_forward(misses, axis=1))
    latest, since = np.nan_to_num(latest), leads + staleness
    at_this_hour = misses.reshape(len(cases), -1, DAY)[:, :, (leads - 1) % DAY]
    this_week = np.nansum(at_this_hour, axis=1) / (np.isfinite(at_this_hour).sum(axis=1) + 1)
    whole_week = np.nan_to_num(known_mean(misses, axis=1))[:, None]
    errors = [
        *(latest * np.exp(-since / hours) for hours in (1.5, 4, 12)),
        np.nan_to_num(known_mean(misses[:, -6:], axis=1))[:, None] * np.exp(-leads / 12),
        np.nan_to_num(known_mean(misses[:, -DAY:], axis=1))[:, None] * np.exp(-leads / 48),
        np.nan_to_num(readings[:, -1:] - curve) * np.exp(-leads / 3),
        np.nan_to_num(at_this_hour[:, -1]),
        np.nan_to_num(known_mean(at_this_hour[:, -3:], axis=1)),
        this_week,
        whole_week,
        np.exp(-since / 6),
    ]
    usual = 0.25 * (this_week + whole_week)
    first_guess = curve + usual + (latest - usual) * 0.9 * np.exp(-since / 4)
    return ComingWeather(first_guess, _stacked(weather), _stacked(errors), age, whole.support[:, ahead])


def _smoothed(values: Floats) -> Floats:
    """The mean over the six hours before each lead."""
    padded = np.pad(values, ((0, 0), (6, 0)), mode="edge")
    return known_mean(np.lib.stride_tricks.sliding_window_view(padded, 6, axis=1)[:, :-1], axis=2)


def _stacked(features: list[Floats]) -> Floats:
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
