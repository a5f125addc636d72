"""What `guided` reads for each case and lead: the guidance around that hour, and how it has erred of late."""

from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, known_mean
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.plugin import Cases, State
from tempcast_statistical.consensus import combine, current, departures

WINDOW = 7 * DAY
AGE = 0  # the position of the guidance's age among the features
_AFTER = 6  # hours of guidance past the horizon
_EARLIER_RUN = 12  # hours


@dataclass(frozen=True)
class GuidanceFeatures:
    first_guess: Floats  # (cases, leads) from fixed rules, which the regressions correct; NaN without guidance
    room: Floats  # (cases, leads) how much is left to correct: little just after a reading, 1 later
    features: Floats  # (cases, leads, features)
    main: int  # how many of the features, from the first, describe the weather at the hour itself
    support: Floats  # (cases, leads) see Consensus


@dataclass(frozen=True)
class _Course:
    """One field of the guidance, from a day or more before the issue hour to a little past the horizon."""

    values: Floats  # (cases, hours)
    horizon: int

    def at(self, hours: int = 0) -> Floats:
        """This many hours after each lead."""
        return self.values[:, hours - self.horizon - _AFTER :][:, : self.horizon]

    def change(self, hours: int) -> Floats:
        return _or_zero(self.at(hours) - self.at())

    def last_hours(self) -> Floats:
        return known_mean(np.stack([self.at(hours) for hours in (-5, -3, -1)]), axis=0)

    @property
    def past(self) -> Floats:
        return self.values[:, : -self.horizon - _AFTER]


def describe(cases: Cases, consensus: State, *, seasonal: bool) -> GuidanceFeatures:
    reach = np.arange(1 - WINDOW, cases.horizon + _AFTER + 1)
    outlook, ahead = current(cases.guidance(reach)), slice(WINDOW, -_AFTER)
    agreed = combine(consensus, outlook, cases.issued[:, None] + reach)
    t2m = _Course(agreed.t2m, cases.horizon)
    others = (outlook.d2m, outlook.wind, outlook.cloud)
    d2m, wind, cloud = (_Course(known_mean(field[:, WINDOW - 2 * DAY :], axis=2), cases.horizon) for field in others)
    earlier = combine(consensus, current(cases.guidance(earlier=_EARLIER_RUN)), cases.valid).t2m
    day_around = np.stack([t2m.change(hours) for hours in range(_AFTER - DAY + 3, _AFTER + 1, 3)])
    disagreement = departures(consensus, outlook.models, agreed.corrected[:, ahead], t2m.at())
    main = [
        np.fmin.reduce(outlook.age[:, ahead], axis=2, initial=np.nan),
        *(t2m.change(hours) for hours in (-DAY, -6, -3, -1, 1, 3)),
        *(day_around.mean(axis=0), np.ptp(day_around, axis=0)),
        t2m.at() - _mean(t2m.past),
        t2m.at() * seasonal,
        _or_zero(earlier - t2m.at()),
        *(cloud.at(), cloud.last_hours(), np.sqrt(np.maximum(wind.at(), 0)), wind.last_hours()),
        np.sqrt(np.maximum(t2m.at() - d2m.at(), 0)),
        np.linalg.norm(disagreement, axis=2),
        *_columns(disagreement),
        *_columns(harmonics(cases.valid, DAY, 2)),
        *_columns(harmonics(cases.valid, YEAR, 1) * seasonal),
    ]
    # Changes of dew point, wind and cloud hint at the air mass and the wind's direction, which guidance omits here.
    minor = [
        *(d2m.change(hours) for hours in (-DAY, -6, 3)),
        *(field.change(hours) for field in (wind, cloud) for hours in (-DAY, -6, 3)),
        *(d2m.at() - _mean(d2m.past), t2m.change(-12), t2m.change(6)),
        *(_sunshine(cases, 0), _sunshine(cases, 2), _sunshine(cases, 1) * (100 - cloud.at())),
        cases.leads,
        *_observed(cases, d2m),
    ]
    for field, course in zip(others, (d2m, wind, cloud), strict=True):
        minor += _columns(departures(consensus, outlook.models, field[:, ahead], course.at()))
    first_guess, room, errors = _latest_errors(cases, t2m)
    features = np.stack(np.broadcast_arrays(*main, *minor, *errors), axis=-1, dtype=np.float32)
    return GuidanceFeatures(first_guess, room, features, len(main), agreed.support[:, ahead])


def _latest_errors(cases: Cases, t2m: _Course) -> tuple[Floats, Floats, list[Floats]]:
    """The first guess, its room for correction, and the features of observed minus guidance."""
    leads, readings = cases.leads, cases.past("t2m", WINDOW)
    misses = readings - t2m.past
    last_known, age = carry_forward(misses, axis=1)
    latest, since = _or_zero(last_known[:, -1:]), leads + age[:, -1:]
    by_day = misses.reshape(len(cases), -1, DAY)
    at_this_hour, week = (leads - 1) % DAY, _or_zero(_mean(misses))
    week_at_this_hour = (np.nansum(by_day, axis=1) / (np.isfinite(by_day).sum(axis=1) + 1))[:, at_this_hour]
    usual = 0.25 * (week + week_at_this_hour)
    carried = np.exp(-since / 4).astype(np.float32)
    return (
        t2m.at() + usual + (latest - usual) * carried,
        1 - 0.8 * carried,
        [
            *(latest * np.exp(-since / hours) for hours in (6, 18)),
            _or_zero(_mean(misses[:, -6:])) * np.exp(-leads / 12),
            _or_zero(_mean(misses[:, -DAY:])) * np.exp(-leads / 48),
            _or_zero(readings[:, -1:] - t2m.at()) * np.exp(-leads / 6),
            *(_or_zero(known_mean(by_day[:, -days:], axis=1))[:, at_this_hour] for days in (1, 3)),
            *(week_at_this_hour, week, np.exp(-since / 6)),
        ],
    )


def _observed(cases: Cases, d2m: _Course) -> list[Floats]:
    fading, pressure = np.exp(-cases.leads / 12), cases.past("sp", WINDOW)
    return [
        *(_mean(cases.past(component, 6)) * fading for component in ("u10", "v10")),
        (pressure[:, -1:] - pressure[:, -4:-3]) * fading,
        (pressure[:, -1:] - _mean(pressure)) * np.exp(-cases.leads / 36),
        _mean(cases.past("d2m", 6) - d2m.past[:, -6:]) * fading,
    ]


def _sunshine(cases: Cases, hours_before: int) -> Floats:
    """The sine of the sun's height, 0 at night."""
    latitude = np.radians(cases.latitude)
    declination = np.radians(-23.44) * np.cos(2 * np.pi * ((cases.valid + 10 * DAY) % YEAR) / YEAR)
    hour_angle = np.radians(15 * (cases.valid % DAY - hours_before - 12) + cases.longitude)
    height = np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.cos(hour_angle)
    return np.asarray(np.maximum(height, 0))


def _mean(values: Floats) -> Floats:
    return known_mean(values, axis=1)[:, None]


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


def _columns(values: Floats) -> list[Floats]:
    return list(np.moveaxis(values, -1, 0))
