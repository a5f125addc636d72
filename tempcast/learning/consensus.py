"""One forecast from any subset of weather models, without the bias that they have at the site.

Each model first loses its usual offset from the others, so that the curve does not jump where a model starts or ends.
The models are then averaged, with more weight for those that erred less, and the bias of that average is removed.
With nothing to learn from, this is their plain mean.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask, known_mean, or_zero
from tempcast.core.cases import Cases
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY
from tempcast.core.guidance import Outlook
from tempcast.core.splits import Examples
from tempcast.core.version import State
from tempcast.learning.regression import Ridge

_LEFT_BEHIND = 36  # hours older than the freshest model
_CYCLE = harmonics(np.arange(DAY), DAY, 3) * np.tile([1, 0.65, 0.4], 2)  # quicker waves are expected to be smaller
# How many days of data each assumption is worth: no bias, no cycle in it, no offset of a model, and equal weights.
_NO_BIAS, _NO_CYCLE, _NO_OFFSET, _EQUAL_WEIGHTS = 5, 1.3, 1, 12
_LEAST_WEIGHT = 0.05
_MIDDLING = 0.8  # a pull toward equal weights that no amount of data removes, because the models change


@dataclass(frozen=True)
class Consensus:
    """The consensus at some hours around each issue time. Arrays are (cases, hours), and NaN without guidance."""

    state: State  # from fit_consensus
    outlook: Outlook
    valid: Ints

    @classmethod
    def of(cls, state: State, cases: Cases, leads: Ints | None = None) -> Consensus:
        """`leads` are as in `Cases.guidance`."""
        valid = cases.issued[:, None] + (cases.leads if leads is None else leads)
        return cls(state, current(cases.guidance(leads)), valid)

    @cached_property
    def t2m(self) -> Floats:
        return self.average(self._corrected)

    @cached_property
    def d2m(self) -> Floats:
        return self.average(self.outlook.d2m)

    @cached_property
    def wind(self) -> Floats:
        return self.average(self.outlook.wind)

    @cached_property
    def cloud(self) -> Floats:
        return self.average(self.outlook.cloud)

    @cached_property
    def heading(self) -> tuple[Floats, Floats]:
        """The sine and cosine of the wind's direction. Both shrink toward 0 where the models disagree."""
        angle = np.radians(self.outlook.direction)
        return self.average(np.sin(angle)), self.average(np.cos(angle))

    @cached_property
    def age(self) -> Floats:
        """Hours from when the freshest value became known to the hour that it is valid for."""
        return np.asarray(np.fmin.reduce(self.outlook.age, axis=2, initial=np.nan))

    @cached_property
    def disagreement(self) -> Floats:
        """The standard deviation of the models' temperatures, once each has lost its offset."""
        return np.sqrt(self.average((self._corrected - self.t2m[:, :, None]) ** 2))

    @cached_property
    def support(self) -> Floats:
        """The share of the known models' weight that is present."""
        weights = self.state.arrays["weight"][:-1]
        return np.asarray(~np.isnan(self.outlook.t2m) @ self._as_known @ weights / max(weights.sum(), 1e-6))

    def average(self, values: Floats) -> Floats:
        """The weighted mean over the last axis, which runs over the outlook's models."""
        return _weighted_mean(values, self.state.arrays["weight"][self._rows])

    def departures(self, field: str) -> Floats:
        """How far each known model lies from the consensus, (cases, hours, known models). 0 where it is absent."""
        values = self._corrected if field == "t2m" else getattr(self.outlook, field)
        return np.asarray(or_zero(values - getattr(self, field)[:, :, None]) @ self._as_known)

    @cached_property
    def _rows(self) -> list[int]:
        known = self.state.facts["models"]
        return [known.index(name) if name in known else len(known) for name in self.outlook.models]

    @cached_property
    def _as_known(self) -> Floats:
        """Turns a last axis of the models present into one of the known models."""
        return np.eye(len(self.state.arrays["weight"]), dtype=np.float32)[self._rows, :-1]

    @cached_property
    def _corrected(self) -> Floats:
        return self.outlook.t2m - _bias_at(self.state.arrays["bias"][self._rows], self.valid)


def fit_consensus(examples: Examples) -> State:
    """Rows of `bias` and `weight` are the known models, and last what to assume of an unknown one."""
    outlook, valid = current(examples.cases.guidance()), examples.cases.valid
    verified = ~np.isnan(outlook.t2m - examples.outcomes[:, :, None])
    known = verified.any(axis=(0, 1))
    names, t2m = [name for name, kept in zip(outlook.models, known, strict=True) if kept], outlook.t2m[:, :, known]

    # Offsets from the mean depend on which models are in that mean, so they are settled in two rounds.
    offsets = np.zeros((len(names), DAY), np.float32)
    for _ in range(2 * (len(names) > 1)):
        mean = _weighted_mean(t2m - _bias_at(offsets, valid), np.ones(len(names), np.float32))
        offsets = np.stack([_fit_bias(model - mean, valid, _NO_OFFSET, _NO_OFFSET) for model in np.moveaxis(t2m, 2, 0)])
    errors = t2m - _bias_at(offsets, valid) - examples.outcomes[:, :, None]

    shared = _fit_bias(known_mean(errors, axis=2), valid, _NO_BIAS, _NO_CYCLE)
    weights = _fit_weights(errors - _bias_at(shared[None], valid), valid)
    shared = _fit_bias(_weighted_mean(errors, weights), valid, _NO_BIAS, _NO_CYCLE)
    arrays = {"bias": np.vstack([offsets + shared, shared]), "weight": np.append(weights, np.float32(0.7))}
    return State(arrays, {"models": names})


def current(outlook: Outlook) -> Outlook:
    """Without the models that have stopped arriving, whose last run would otherwise count as much as a new one."""
    stale = outlook.age > np.fmin.reduce(outlook.age, axis=2, initial=np.nan, keepdims=True) + _LEFT_BEHIND
    if not stale.any():
        return outlook
    names = (field.name for field in fields(outlook) if field.name != "models")
    return replace(outlook, **{name: np.where(stale, np.nan, getattr(outlook, name)) for name in names})


def _days_in(valid: Ints, known: Mask) -> float:
    """How many days the known hours would fill, each hour counted once."""
    return len(np.unique(valid[known])) / DAY


def _fit_weights(errors: Floats, valid: Ints) -> Floats:
    """The weights, around 1, that would have erred least. Models that err alike share one weight between them."""
    mean = known_mean(errors, axis=2)
    known = ~np.isnan(mean)
    if errors.shape[2] < 2:
        return np.ones(errors.shape[2], np.float32)
    # Moving weight onto a model moves the mean by that model's departure from it.
    departures = or_zero(errors - mean[:, :, None])[known]
    size = np.square(departures).sum() / (~np.isnan(errors)).sum()
    penalty = known.sum() * (size + 0.01) * (_EQUAL_WEIGHTS / _days_in(valid, known) + _MIDDLING)
    shifts = Ridge(departures).solve(-mean[known][:, None], penalty)[:, 0]
    present = (~np.isnan(errors)).sum() / known.sum()
    return np.maximum(1 + present * shifts, _LEAST_WEIGHT).astype(np.float32)


def _fit_bias(errors: Floats, valid: Ints, level_prior: float, cycle_prior: float) -> Floats:
    """A smooth bias for each hour of the day (UTC). Every hour of the record counts once, with its mean error."""
    known = ~np.isnan(errors)
    hours, position, counts = np.unique(valid[known], return_inverse=True, return_counts=True)
    means = np.bincount(position, errors[known], len(hours)) / counts
    basis = np.column_stack([np.full(DAY, level_prior**-0.5), _CYCLE * cycle_prior**-0.5]).astype(np.float32)
    return np.asarray(basis @ Ridge(basis[hours % DAY]).solve(means[:, None], DAY)[:, 0])


def _bias_at(biases: Floats, valid: Ints) -> Floats:
    """(cases, hours, models), from (models, hours of the day)."""
    return np.moveaxis(biases.take(valid % DAY, axis=1), 0, 2)  # laid out in memory as an Outlook's arrays are


def _weighted_mean(values: Floats, weights: Floats) -> Floats:
    total, weight = np.zeros((2, *values.shape[:2]), np.float32)
    for model, share in zip(np.moveaxis(values, 2, 0), weights, strict=True):
        present = ~np.isnan(model)
        total += share * np.where(present, model, 0)
        weight += share * present
    with np.errstate(invalid="ignore"):
        return np.asarray(total / weight)
