"""The one mechanism behind every figure: sum by week and group, resample the weeks, and divide last."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY
from tempcast.verification.axes import Axis

WEEK = 7 * DAY
FEWEST_WEEKS = 5  # even the range of four blocks misses the true value one time in eight
_RESAMPLES = 1000
_SEED = 0


@dataclass(frozen=True)
class Score:
    """finish(Σ terms / Σ per). There is a term for each case, and `per` is 1 for each unless given."""

    terms: Floats | Mask
    per: Floats | Mask | None = None  # a mask also narrows the figure's count
    finish: Callable[[Floats], Floats] = np.asarray
    total: bool = False  # the plain sum, which has no interval


@dataclass(frozen=True)
class Figure:
    """A score's value on `count` cases. The bounds of its 95% interval are NaN with too few weeks."""

    value: float
    count: int
    low: float = math.nan
    high: float = math.nan

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies above or below zero, else 0."""
        return (self.low > 0) - (self.high < 0)


Figures = dict[str, Figure]  # by score
Grouped = dict[str, Figures]  # by group; a group without cases is left out


def tally(scores: Mapping[str, Score], coordinates: Mapping[str, Ints], axis: Axis) -> Grouped:
    """Work out the scores in each group of an axis.

    Errors on neighbouring days are alike, so intervals come from a bootstrap over whole weeks of issue time (Künsch
    1989). Both sums of a ratio are drawn from the same weeks, which pairs the two models of a skill score.
    """
    if not len(coordinates["issued"]):
        return {}
    add_up = _adder(coordinates["issued"] // WEEK, coordinates[axis.coordinate], axis)
    cases = add_up(None)
    present = cases.sum(axis=0) > 0
    cases = cases[:, present]
    grouped: Grouped = {group: {} for group, held in zip(axis.groups, present, strict=True) if held}
    for name, score in scores.items():
        above = add_up(score.terms)[:, present]
        below = cases if score.per is None else add_up(score.per)[:, present]
        counted = below if score.per is not None and score.per.dtype == bool else cases
        if score.total:
            value, bounds = above.sum(axis=0), []
        else:
            value, bounds = _finish(score, above.sum(axis=0), below.sum(axis=0)), _interval(score, above, below)
        columns = (column.tolist() for column in (value, counted.sum(axis=0).astype(int), *bounds))
        for figures, fields in zip(grouped.values(), zip(*columns, strict=True), strict=True):
            figures[name] = Figure(*fields)
    return grouped


def _adder(week: Ints, coordinate: Ints, axis: Axis) -> Callable[[Floats | Mask | None], Floats]:
    """A function that sums terms, or counts cases, into (weeks with cases, groups)."""
    size = int(coordinate.max()) + 1
    membership = np.zeros((size, len(axis.groups)))
    for group, members in enumerate(axis.groups.values()):
        membership[[member for member in members if member < size], group] = 1
    week = week - week.min()
    block = np.cumsum(np.bincount(week) > 0)[week] - 1
    cell, cells = block * size + coordinate, (block.max() + 1) * size
    return lambda terms: np.bincount(cell, terms, cells).reshape(-1, size) @ membership


def _finish(score: Score, above: Floats, below: Floats) -> Floats:
    return score.finish(above / np.where(below > 0, below, np.nan))


def _interval(score: Score, above: Floats, below: Floats) -> list[Floats]:
    if len(above) < FEWEST_WEEKS:
        return []
    draws = _draws(len(above))
    values = np.sort(_finish(score, above.T @ draws, below.T @ draws))  # (groups, resamples), NaN last
    last, weeks = np.maximum(np.isfinite(values).sum(axis=1) - 1, 0), (below > 0).sum(axis=0)
    cut = (last * np.array([_tail(count) for count in weeks.tolist()])).astype(int)
    return [np.where(weeks < FEWEST_WEEKS, np.nan, values[np.arange(len(values)), at]) for at in (cut, last - cut)]


@lru_cache(maxsize=8)
def _draws(weeks: int) -> Floats:
    """How often each week is drawn: (weeks, resamples)."""
    return np.random.default_rng(_SEED).multinomial(weeks, np.full(weeks, 1 / weeks), _RESAMPLES).T.astype(float)


def _tail(weeks: int) -> float:
    """The share to cut from each end. With few weeks 2.5% is too narrow: Hesterberg's (2015) expanded percentile."""
    freedom = max(weeks - 1, 1)
    student = 1.96 + 2.372 / freedom + 2.823 / freedom**2  # the 97.5% point of t, by Fisher's expansion
    return math.erfc(student * math.sqrt(weeks / freedom / 2)) / 2
