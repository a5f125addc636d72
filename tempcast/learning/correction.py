"""A linear correction of the first guess, and how far to trust what is learned. `guided` and the networks build on it.

One set of weights serves all leads. The penalties are worth a fixed number of days, so the correction starts at nothing
and grows with the record.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask, or_zero, scattered
from tempcast.core.cases import Cases
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY
from tempcast.core.splits import Examples
from tempcast.core.version import State
from tempcast.learning.consensus import fit_consensus
from tempcast.learning.first_guess import WINDOW, FirstGuess
from tempcast.learning.guidance_features import AGE, describe
from tempcast.learning.regression import Ridge, crossed, fit_scaling, scaled

WILD = 3  # times the usual error; a larger one teaches no more than that

_MOST_CASES = 750  # of 48 hours
_WITHHELD = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 30, WINDOW)  # hours
_LINEAR_PENALTY, _SIZE_PENALTY = 60, 3  # the days of data that "no correction" and "a typical spread" are worth
_ONE_SPELL = 8  # days; fewer show only one kind of weather, so the penalties are much higher
_BY_HOUR, _BY_AGE = 0.8, 0.5  # how much a feature's effect may vary with the hour of the day and the guidance's age
_UNKNOWN_BIAS = 1.2  # °C
_NOVEL = 4  # °C beyond all experience, at which what was learned counts for half


@dataclass(frozen=True)
class Rows:
    """What the correction was fitted on, for a further learner: a row for each case and lead with an outcome."""

    features: Floats  # (rows, features)
    targets: Floats  # (rows, 1) the first guess's error, over its `room`
    explained: Floats  # (rows, 1) the linear correction
    sizes: Floats  # (rows, 1) the error that is left, over the first guess's spread
    a_day: float  # how many rows a day of the record gives
    caution: float  # the penalty that a day of data is worth


@dataclass(frozen=True)
class Correction:
    """Arrays are (cases, leads) unless they say otherwise. `linear` and other corrections are 0 without guidance."""

    state: State  # from fit_correction
    cases: Cases

    @cached_property
    def guess(self) -> FirstGuess:
        return FirstGuess(self.state, self.cases)

    @cached_property
    def covered(self) -> Mask:
        return ~np.isnan(self.guess.t2m if self.guess.models else self.guess.age)

    @property
    def is_learned(self) -> bool:
        """Whether training had any readings to compare the guidance with."""
        return bool(self.state.facts["models"])

    @cached_property
    def features(self) -> Floats:
        """Standard scores, with a row for each covered case and lead."""
        raw = describe(self.guess, seasonal=self.state.facts["seasonal"]).values[:, self.covered].T
        return _scores(raw, self.state)

    @cached_property
    def linear(self) -> Floats:
        if not (self.is_learned and self.covered.any()):
            return np.zeros(self.covered.shape, np.float32)
        terms = _terms(self.features, self.cases.valid[self.covered], self.state)
        return self.by_lead(terms @ self.state.arrays["linear"][:, 0])

    @cached_property
    def trust(self) -> Floats:
        """Lower for what training has not shown: hours without readings, other weather models, a first cold night."""
        days = np.minimum(1, 2 * self._days / max(1, self.state.arrays["days"].max()))
        return np.asarray(days * np.where(self._support > 0, 1, 0.5) / (1 + self._novelty**2), np.float32)

    def by_lead(self, rows: Floats) -> Floats:
        """From a row for each covered case and lead to (cases, leads, ...)."""
        spread_out = np.zeros(self.covered.shape + rows.shape[1:], np.float32)
        spread_out[self.covered] = rows
        return spread_out

    def mean(self, learned: Floats) -> Floats:
        """The first guess, corrected by `linear` or by something better. NaN without guidance."""
        return np.asarray(self.guess.t2m + self.trust * self.guess.room * learned)

    def spread(self, pattern: Floats | float = 1) -> Floats:
        """The standard deviation of the error. `pattern` multiplies what has been learned of its size."""
        spread = self.guess.spread
        if self.is_learned:
            widening = 1 + 0.5 * np.maximum(1 - self._support / self.state.arrays["support"], 0) ** 2
            widening *= 1 + 0.3 * np.minimum(self._novelty, 1)
            spread = spread * (1 + self.trust * (self.state.arrays["size"] * pattern - 1)) * widening
        # Until readings show the site's bias at an hour of the day, it adds to the error there.
        return np.asarray(np.hypot(spread, self.guess.room * _UNKNOWN_BIAS / np.sqrt(1 + self._days)))

    @cached_property
    def _days(self) -> Floats:
        return days_learned(self.state)[self.cases.valid % DAY]

    @cached_property
    def _novelty(self) -> Floats:
        """How far the first guess is colder or warmer than any reading in training, in units of _NOVEL."""
        if not self.is_learned:
            return np.zeros(self.covered.shape, np.float32)
        return or_zero(np.abs(self.guess.t2m - np.clip(self.guess.t2m, *self.state.arrays["extremes"])) / _NOVEL)

    @cached_property
    def _support(self) -> Floats:
        return self.guess.ahead(self.guess.near.support)


def fit_correction(examples: Examples, effort: float) -> tuple[State, Rows | None]:
    """From examples that have guidance. There are no rows if no guidance in them could be compared with a reading."""
    # Cases a few hours apart share nearly all their outcomes, so more of them would only cost time.
    affordable = int(effort * _MOST_CASES * np.sqrt(48 / examples.cases.horizon))
    train = with_outages(examples[scattered(len(examples), min(max(100, len(examples) // 5), affordable))])
    consensus, seasonal = fit_consensus(train), covers_year(examples.cases.issued)
    arrays = {**consensus.arrays, "days": np.zeros(DAY, np.float32)}
    state = State(arrays, {**consensus.facts, "seasonal": seasonal})
    if not consensus.facts["models"]:
        return state, None

    guess = FirstGuess(consensus, train.cases)
    known = ~np.isnan(train.outcomes - guess.t2m)
    valid, described = train.cases.valid[known], describe(guess, seasonal=seasonal)
    raw = described.values[:, known].T
    arrays |= {
        "days": np.bincount(np.unique(valid) % DAY, minlength=DAY).astype(np.float32),  # for each hour of the day
        "ages": np.quantile(guess.age[known], [0, 0.99]).astype(np.float32),
        "extremes": np.quantile(train.outcomes[known], [0, 1]).astype(np.float32),
        "support": guess.ahead(guess.near.support)[~np.isnan(guess.t2m)].mean(keepdims=True),
        "scaling": fit_scaling(raw[::3]),
        "relevance": described.relevance,
    }
    days = float(arrays["days"].max())
    a_day = len(valid) / days
    caution = a_day * (1 + (_ONE_SPELL / days) ** 2)

    features = _scores(raw, state)
    terms = _terms(features, valid, state)
    errors, room, spread = (each[known][:, None] for each in (train.outcomes - guess.t2m, guess.room, guess.spread))
    limit = WILD * np.sqrt(np.mean((errors / room) ** 2))
    targets = np.clip(errors / room, -limit, limit)
    arrays["linear"] = Ridge(terms).solve(targets, caution * _LINEAR_PENALTY)
    explained = terms @ arrays["linear"]

    # Errors before any further learner's correction, which would make its own training cases look too easy.
    sizes, prior_rows = 1.25 * np.abs(errors - room * explained) / spread, a_day * _SIZE_PENALTY
    arrays["size"] = (sizes.sum(axis=0) + prior_rows) / (len(sizes) + prior_rows)
    return state, Rows(features, targets, explained, sizes, a_day, caution)


def with_outages(examples: Examples) -> Examples:
    """Some of the cases lose their newest readings, so that a model learns to do without."""
    return replace(examples, cases=examples.cases.without_readings(np.resize(_WITHHELD, len(examples))))


def days_learned(state: State) -> Floats:
    """For each hour of the day (UTC), how many days had a reading at or next to it."""
    return np.asarray(np.max([np.roll(state.arrays["days"], shift) for shift in (-1, 0, 1)], axis=0))


def _scores(raw: Floats, state: State) -> Floats:
    # Live guidance is fresher than any that an archive offers. Treat it as the freshest that was seen.
    raw[:, AGE] = np.clip(raw[:, AGE], *state.arrays["ages"])
    return scaled(raw, state.arrays["scaling"])


def _terms(features: Floats, valid: Ints, state: State) -> Floats:
    factors = np.column_stack([_BY_HOUR * harmonics(valid, DAY, 1), _BY_AGE * features[:, AGE]])
    return crossed(features * np.sqrt(state.arrays["relevance"]), factors)
