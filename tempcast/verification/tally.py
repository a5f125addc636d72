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
    def parts(self) -> tuple[Floats | Mask | None, ...]:
        """What is summed above the line, below it, and for the figure's count, which a mask in `per` narrows."""
        return self.terms, self.per, self.per if self.per is not None and self.per.dtype == bool else None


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


class Tally:
    """Scores summed for each week of issue time and each value of a coordinate. Any axis over it can then be read.

    Errors on neighbouring days are alike, so intervals come from a bootstrap over whole weeks (Künsch 1989). Both sums
    of a ratio are drawn from the same weeks, which pairs the two models of a skill score.
    """

    def __init__(self, scores: Mapping[str, Score], issued: Ints, coordinate: Ints) -> None:
        week, size = issued // WEEK - issued.min() // WEEK, coordinate.max() + 1
        block = np.cumsum(np.bincount(week) > 0)[week] - 1  # counts only the weeks with cases
        cell, cells = block * size + coordinate, (block.max() + 1) * size
        # Scores that share an array of terms share the work on it. None counts the cases.
        distinct = {id(terms): terms for score in scores.values() for terms in score.parts} | {id(None): None}
        self._sums = {key: np.bincount(cell, terms, cells).reshape(-1, size) for key, terms in distinct.items()}
        self._scores = {name: ([*map(id, score.parts)], score.finish, score.total) for name, score in scores.items()}

    def by(self, axis: Axis) -> Grouped:
        cases = self._sums[id(None)].sum(axis=0)
        present = set(np.flatnonzero(cases).tolist())
        groups = {group: held for group, members in axis.groups.items() if (held := [*present.intersection(members)])}
        membership = np.zeros((len(cases), len(groups)))
        for at, held in enumerate(groups.values()):
            membership[held, at] = 1
        sums = {key: _Sums(weekly @ membership) for key, weekly in self._sums.items()}
        summed = {
            name: _Summed(sums[above], sums[below], sums[counted], finish, total)
            for name, ((above, below, counted), finish, total) in self._scores.items()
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
        totals: Floats = self.weekly.T @ _draws(len(self.weekly))
        return totals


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
