"""What may explain the first guess's error at each case and lead: the guidance around that hour, and recent misses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, Ints, carry_forward, known_mean, or_zero
from tempcast.core.cases import Cases
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.learning.first_guess import AFTER, WINDOW, Course, FirstGuess

AGE = 0  # the position of the guidance's age among the features
_MAIN, _OTHER, _MINOR, _SLOW = 2.5, 1, 0.45, 0.03


@dataclass(frozen=True)
class GuidanceFeatures:
    values: Floats  # (features, cases, leads), NaN where unknown
    relevance: Floats  # (features,) how much each is expected to matter, before any training


def describe(guess: FirstGuess, *, seasonal: bool) -> GuidanceFeatures:
    """Without a year of data, what mostly tells the date is left at 0: it would not hold for the weeks to come."""
    cases, near, t2m = guess.cases, guess.near, guess.course
    sine, cosine = near.heading
    d2m, wind, cloud = (Course(field, cases.horizon) for field in (near.d2m, near.wind, near.cloud))
    east, north = (Course(part * near.wind, cases.horizon) for part in (sine, cosine))
    sine, cosine = guess.ahead(sine), guess.ahead(cosine)
    day_around = np.stack([t2m.change(hours) for hours in range(AFTER - DAY + 3, AFTER + 1, 3)])
    sun = [_sunshine(cases, hours_before) for hours_before in range(3)]
    clear_and_calm = (100 - cloud.last_hours()) * np.exp(-wind.last_hours() / 2)

    main = [
        *(cloud.at(), cloud.last_hours(), _root(wind.at()), wind.last_hours(), _root(t2m.at() - d2m.at())),
        *(t2m.at() - _mean(t2m.past), t2m.at() * seasonal, day_around.mean(axis=0)),
        *(*(t2m.change(hours) for hours in (-3, -1, 1)), *guess.revisions.values()),
    ]
    other = [
        *(sun[0], sun[2], sun[1] * (100 - cloud.at())),
        *(np.ptp(day_around, axis=0), t2m.change(-DAY), *_newest(guess)),
        *(sine, cosine, east.at(), north.at(), (sun[1] == 0) * clear_and_calm, np.exp(-wind.at() / 1.5)),
        *(guess.ahead(near.disagreement), *_columns(guess.ahead(near.departures("t2m")))),
        *(*_columns(harmonics(cases.valid, DAY, 2)), *_columns(harmonics(cases.valid, YEAR, 1) * seasonal)),
    ]
    minor: list[Floats | Ints] = [
        *(t2m.change(hours) for hours in (-12, -6, 3, 6)),
        *(field.change(hours) for field in (d2m, wind, cloud) for hours in (-DAY, -6, 3)),
        *(2 * sine * cosine, cosine**2 - sine**2),
        *(east.last_hours(), north.last_hours(), east.change(3), north.change(3)),
        *(d2m.at() - _mean(d2m.past), cases.leads),
        *(column for field in ("d2m", "wind", "cloud") for column in _columns(guess.ahead(near.departures(field)))),
    ]
    groups: list[tuple[float, Sequence[Floats | Ints]]] = [
        (_OTHER, [guess.age]),
        (_MAIN, main),
        (_OTHER, other),
        (_MINOR, minor),
        (_SLOW, _recent(guess, d2m)),
    ]
    return GuidanceFeatures(
        np.stack(np.broadcast_arrays(*(column for _, group in groups for column in group)), dtype=np.float32),
        np.array([relevance for relevance, group in groups for _ in group], np.float32),
    )


def _newest(guess: FirstGuess) -> list[Floats]:
    """The last hours' misses, fading with the lead. A noisy thermometer's newest one counts for less."""
    newest, last_hours = or_zero(carry_forward(guess.misses, axis=1)[0][:, -1:]), or_zero(_mean(guess.misses[:, -4:]))
    return [newest * np.exp(-guess.since / 2), newest * np.exp(-guess.since / 8), last_hours * np.exp(-guess.since / 5)]


def _recent(guess: FirstGuess, d2m: Course) -> list[Floats]:
    """What the site has measured, mostly fading with the lead."""
    cases, misses, leads = guess.cases, guess.misses, guess.cases.leads
    fading = np.exp(-leads / 12, dtype=np.float32)
    pressure = cases.past("sp", WINDOW)
    return [
        np.exp(-guess.since / 6),
        or_zero(_mean(misses[:, -DAY:])) * np.exp(-leads / 48),
        or_zero(cases.past("t2m", 1) - guess.course.at()) * np.exp(-leads / 6),
        *(or_zero(guess.by_hour(misses[:, -days * DAY :])) for days in (1, 3)),
        *(guess.usual_miss[:, (leads - 1) % DAY], or_zero(_mean(misses))),
        *(_mean(cases.past(component, 6)) * fading for component in ("u10", "v10")),
        (pressure[:, -1:] - pressure[:, -4:-3]) * fading,
        (pressure[:, -1:] - _mean(pressure)) * np.exp(-leads / 36),
        _mean(cases.past("d2m", 6) - d2m.past[:, -6:]) * fading,
    ]


def _sunshine(cases: Cases, hours_before: int) -> Floats:
    """The sine of the sun's height, 0 at night."""
    latitude, valid = np.radians(cases.latitude), cases.valid
    hours = np.arange(valid.min(), valid.max() + 1)
    declination = np.radians(-23.44) * np.cos(2 * np.pi * ((hours + 10 * DAY) % YEAR) / YEAR)
    hour_angle = np.radians(15 * (hours % DAY - hours_before - 12) + cases.longitude)
    height = np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.cos(hour_angle)
    return np.asarray(np.maximum(height, 0, dtype=np.float32)[valid - hours[0]])


def _root(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(values, 0)))


def _mean(values: Floats) -> Floats:
    return known_mean(values, axis=1)[:, None]


def _columns(values: Floats) -> list[Floats]:
    return list(np.moveaxis(values, -1, 0))
