"""The consensus, adjusted by fixed rules. They need no training, so they serve a site from its first reading.

Their numbers were fitted on short stretches of New York and Budva from before the benchmark's test periods.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, known_mean, or_zero
from tempcast.core.cases import Cases
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY
from tempcast.core.version import State
from tempcast.learning.consensus import Consensus

WINDOW = 7 * DAY  # hours of readings and past guidance that are read
AFTER = 6  # hours of guidance past the horizon that are read

_EARLIER_RUNS = {12: 0.08, 24: 0.22}  # hours earlier, and that run's share
_FORGETTING = 0.8  # what a day's errors count for, against the next day's
_NO_LEVEL, _NO_CYCLE = 4, 9  # days of data that "no recent bias" is worth
_NEXT_HOURS = 0.07  # the share of each neighbouring hour
_LAST_WEEK = 0.06 / 48  # the share of the last week's mean, for each hour of the guidance's age
_LAST_DAY = 0.25  # the share of the last day's miss that is carried on


@dataclass(frozen=True)
class Course:
    """One field, from some time before the issue hour to AFTER hours past the horizon."""

    values: Floats  # (cases, hours)
    horizon: int

    @property
    def past(self) -> Floats:
        """Up to and including the issue hour."""
        return self.values[:, : -self.horizon - AFTER]

    def at(self, hours: int = 0) -> Floats:
        """This many hours after each lead."""
        return self.values[:, hours - self.horizon - AFTER :][:, : self.horizon]

    def change(self, hours: int) -> Floats:
        return or_zero(self.at(hours) - self.at())

    def last_hours(self) -> Floats:
        return known_mean(np.stack([self.at(hours) for hours in (-5, -3, -1)]), axis=0)


@dataclass(frozen=True)
class FirstGuess:
    """Arrays are (cases, leads) unless they say otherwise. A miss is a reading minus the consensus."""

    state: State  # from fit_consensus
    cases: Cases

    @cached_property
    def t2m(self) -> Floats:
        """NaN where there is no guidance."""
        course, leads = self.course, self.cases.leads
        # The newest run overshoots: it gains from earlier runs, from smoothing and, far ahead, from the last week.
        steadied = sum(share * self.revisions[hours] for hours, share in _EARLIER_RUNS.items())
        steadied += _NEXT_HOURS * (course.change(-1) + course.change(1))
        steadied += _LAST_WEEK * self.age * or_zero(self.by_hour(course.past) - course.at())
        # The last day's mean miss fades over days, and the newest miss over hours.
        usual = self.usual_miss[:, (leads - 1) % DAY]
        unusual = self.misses - np.tile(self.usual_miss, WINDOW // DAY)
        last_day = np.nansum(unusual[:, -DAY:], axis=1, keepdims=True) / DAY
        newest = or_zero(carry_forward(unusual, axis=1)[0][:, -1:])
        carried = 0.5 * np.exp(-self.since / 2.5) + 0.45 * np.exp(-self.since / 12)
        later = steadied + _LAST_DAY * last_day * np.exp(-leads / 48)
        guess = course.at() + usual + carried * newest + (1 - carried) * later
        return np.asarray(guess, np.float32)

    @cached_property
    def room(self) -> Floats:
        """How much is left to correct: little just after a reading, and 1 later."""
        return np.asarray(1 - 0.8 * np.exp(-self.since / 4), np.float32)

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of a corrected forecast's error at a typical site, in °C."""
        return np.asarray(self.room * (1.25 + self.age / 85))

    @cached_property
    def near(self) -> Consensus:
        """From a day before the issue hour to AFTER hours past the horizon: the hours of a Course."""
        return Consensus.of(self.state, self.cases, np.arange(1 - DAY, self.cases.horizon + AFTER + 1))

    @cached_property
    def course(self) -> Course:
        """The consensus temperature, through the whole window."""
        before = Consensus.of(self.state, self.cases, np.arange(1 - WINDOW, 1 - DAY)).t2m
        return Course(np.hstack([before, self.near.t2m]), self.cases.horizon)

    @cached_property
    def age(self) -> Floats:
        return self.ahead(self.near.age)

    @cached_property
    def models(self) -> list[str]:
        """The weather models that have a value at any case and lead."""
        is_absent = np.isnan(self.ahead(self.near.outlook.t2m)).all(axis=(0, 1))
        return list(compress(self.near.outlook.models, ~is_absent))

    @cached_property
    def revisions(self) -> dict[int, Floats]:
        """What the models said so many hours earlier, minus what they say now. 0 for one that had not said it."""
        now = self.ahead(self.near.outlook.t2m)
        earlier = {hours: self.cases.guidance(earlier=hours).t2m for hours in _EARLIER_RUNS}
        return {hours: self.near.average(np.where(np.isnan(then), now, then) - now) for hours, then in earlier.items()}

    @cached_property
    def misses(self) -> Floats:
        """(cases, WINDOW)"""
        return self.cases.past("t2m", WINDOW) - self.course.past

    @cached_property
    def since(self) -> Floats:
        """Hours from the newest miss to each lead."""
        return np.asarray(self.cases.leads + carry_forward(self.misses, axis=1)[1][:, -1:], np.float32)

    @cached_property
    def usual_miss(self) -> Floats:
        """(cases, 24) for the next 24 hours: a smooth daily cycle through the week's misses, shrunk toward 0."""
        by_day = self.misses.reshape(len(self.cases), -1, DAY)
        recency = _FORGETTING ** np.arange(by_day.shape[1], dtype=np.float32)[::-1]
        counts, totals = recency @ ~np.isnan(by_day), recency @ or_zero(by_day)
        basis = np.column_stack([np.ones(DAY, np.float32), harmonics(np.arange(DAY), DAY, 3)])
        penalty = DAY * np.diag(np.float32([_NO_LEVEL, *np.tile([0.5, 0.7, 1], 2) * _NO_CYCLE]))
        terms = np.linalg.solve((basis.T * counts[:, None]) @ basis + penalty, (totals @ basis)[:, :, None])
        return np.asarray(terms[:, :, 0] @ basis.T)

    def ahead(self, near: Floats) -> Floats:
        """The leads of an array over the hours of `near`."""
        return near[:, DAY:-AFTER]

    def by_hour(self, past: Floats) -> Floats:
        """From whole days up to the issue hour, the mean at each lead's hour of the day."""
        return known_mean(past.reshape(len(past), -1, DAY), axis=1)[:, (self.cases.leads - 1) % DAY]
