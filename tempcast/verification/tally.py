"""The one mechanism behind every figure: sum by week and group, resample the weeks, and divide last."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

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
    per: Floats | Mask | None = None
    finish: Callable[[Floats], Floats] = np.asarray
    total: bool = False  # the plain sum, which has no interval

    @property
    def counted(self) -> Floats | Mask | None:
        """A mask in `per` narrows the figure's count too."""
        return self.per if self.per is not None and self.per.dtype == bool else None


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


Figures = Mapping[str, Figure]  # by score
Grouped = dict[str, Figures]  # by group; a group without cases is left out


def tally(scores: Mapping[str, Score], coordinates: Mapping[str, Ints], axis: Axis) -> Grouped:
    """Work out the scores in each group of an axis.

    Errors on neighbouring days are alike, so intervals come from a bootstrap over whole weeks of issue time (Künsch
    1989). Both sums of a ratio are drawn from the same weeks, which pairs the two models of a skill score.
    """
    if not len(coordinates["issued"]):
        return {}
    coordinate = coordinates[axis.coordinate]
    present = set(np.flatnonzero(np.bincount(coordinate)).tolist())
    groups = {group: held for group, members in axis.groups.items() if (held := list(present.intersection(members)))}
    add_up = _adder(coordinates["issued"] // WEEK, coordinate, list(groups.values()))
    distinct = {id(terms): terms for score in scores.values() for terms in (score.terms, score.per, score.counted)}
    sums = {key: add_up(terms) for key, terms in distinct.items()}  # scores that share terms share the work
    summed = {
        name: _Summed(sums[id(score.terms)], sums[id(score.per)], sums[id(score.counted)], score.finish, score.total)
        for name, score in scores.items()
    }
    return {group: _Group(summed, at) for at, group in enumerate(groups)}


@dataclass(frozen=True)
class _Sums:
    weekly: Floats  # (weeks with cases, groups)

    @property
    def total(self) -> Floats:
        total: Floats = self.weekly.sum(axis=0)
        return total

    @cached_property
    def resampled(self) -> Floats:
        """(groups, resamples)"""
        return self.weekly.T @ _draws(len(self.weekly))


@dataclass(frozen=True)
class _Summed:
    """One score in every group. Resampling is the dear part, so it waits until a figure is read."""

    above: _Sums
    below: _Sums
    counted: _Sums
    finish: Callable[[Floats], Floats]
    total: bool

    @cached_property
    def figures(self) -> list[Figure]:
        value = self.above.total if self.total else self._ratio(self.above.total, self.below.total)
        columns = [value, self.counted.total.astype(int)]
        if not self.total and len(self.above.weekly) >= FEWEST_WEEKS:
            columns += self._interval()
        return [Figure(*fields) for fields in zip(*(column.tolist() for column in columns), strict=True)]

    def _ratio(self, above: Floats, below: Floats) -> Floats:
        return self.finish(above / np.where(below > 0, below, np.nan))

    def _interval(self) -> list[Floats]:
        weeks = (self.below.weekly > 0).sum(axis=0)
        values = np.sort(self._ratio(self.above.resampled, self.below.resampled))  # NaN last
        last = np.maximum(np.isfinite(values).sum(axis=1) - 1, 0)
        cut = (last * np.array([_tail(count) for count in weeks.tolist()])).astype(int)
        groups = np.arange(len(values))
        return [np.where(weeks < FEWEST_WEEKS, np.nan, values[groups, at]) for at in (cut, last - cut)]


@dataclass(frozen=True)
class _Group(Mapping[str, Figure]):
    sums: Mapping[str, _Summed]
    position: int

    def __getitem__(self, score: str) -> Figure:
        return self.sums[score].figures[self.position]

    def __iter__(self) -> Iterator[str]:
        return iter(self.sums)

    def __len__(self) -> int:
        return len(self.sums)


def _adder(week: Ints, coordinate: Ints, groups: list[list[int]]) -> Callable[[Floats | Mask | None], "_Sums"]:
    """A function that sums terms, or counts cases, by week and group."""
    size = int(coordinate.max()) + 1
    membership = np.zeros((size, len(groups)))
    for group, members in enumerate(groups):
        membership[members, group] = 1
    week = week - week.min()
    block = np.cumsum(np.bincount(week) > 0)[week] - 1
    cell, cells = block * size + coordinate, (block.max() + 1) * size
    return lambda terms: _Sums(np.bincount(cell, terms, cells).reshape(-1, size) @ membership)


@lru_cache(maxsize=8)
def _draws(weeks: int) -> Floats:
    """How often each week is drawn: (weeks, resamples)."""
    return np.random.default_rng(_SEED).multinomial(weeks, np.full(weeks, 1 / weeks), _RESAMPLES).T.astype(float)


@cache
def _tail(weeks: int) -> float:
    """The share to cut from each end. With few weeks 2.5% is too narrow: Hesterberg's (2015) expanded percentile."""
    freedom = max(weeks - 1, 1)
    student = 1.96 + 2.372 / freedom + 2.823 / freedom**2  # the 97.5% point of t, by Fisher's expansion
    return math.erfc(student * math.sqrt(weeks / freedom / 2)) / 2
