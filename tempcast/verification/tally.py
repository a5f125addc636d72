"""The one mechanism behind every figure: add up the terms of each week, and divide last.

Errors on neighbouring days are alike, and so are those of neighbouring sites. Intervals therefore come from how much
whole weeks differ from each other. The weeks of several sites add up as `Weekly`; different weeks add up as `Tally`.
"""

import math
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, Hour
from tempcast.verification.axes import Axis
from tempcast.verification.scores import FORMULAS, Terms

WEEK = 7 * DAY
FEWEST_WEEKS = 4  # every calendar month touches that many

# Intervals are widened a little because a spell of weather runs on into the next week, and more when weeks are few
# because those may all have been calm. benchmarks/intervals.py shows the effect.
_ALLOWANCE, _FOR_FEW_WEEKS = 1.14, 0.25


@dataclass(frozen=True)
class Stretch:
    """Issue hours that are tallied in one go. Two stretches share no week."""

    first: Hour
    last: Hour

    def holds(self, hours: Ints) -> Mask:
        return (hours >= self.first) & (hours <= self.last)

    def week_of(self, issued: Ints) -> Ints:
        return issued // WEEK - self.first // WEEK

    @property
    def weeks(self) -> int:
        return self.last // WEEK - self.first // WEEK + 1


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


@dataclass(frozen=True)
class _Sums:
    groups: tuple[str, ...]
    scores: tuple[str, ...]
    sums: Floats  # (groups, scores, ...)

    def __add__(self, other: Self) -> Self:
        if self.groups == other.groups:
            return type(self)(self.groups, self.scores, self.sums + other.sums)
        rows = {group: row for row, group in enumerate(dict.fromkeys(self.groups + other.groups))}
        sums = np.zeros((len(rows), *self.sums.shape[1:]))
        for part in (self, other):
            sums[[rows[group] for group in part.groups]] += part.sums
        return type(self)(tuple(rows), self.scores, sums)


class Tally(_Sums):
    """Sums over weeks, whose size does not grow with the weeks.

    If a week's terms add up to `a` and are to be divided by `b`, the last axis holds Σa, Σb, Σa², Σab, Σb², then Σn and
    Σn² of the weeks' numbers of cases, and the number of weeks that have any.
    """

    def by(self, axis: Axis) -> Grouped:
        rows = {group: row for row, group in enumerate(self.groups)}
        return {group: _Group(self, rows[group]) for group in axis.groups if group in rows}

    @cached_property
    def figures(self) -> Floats:
        """(groups, scores, 4): the fields of each Figure."""
        a, b, aa, ab, bb, cases, cases_squared, weeks = np.moveaxis(self.sums, -1, 0)
        values, finish = np.array([(FORMULAS[name].values, FORMULAS[name].finish) for name in self.scores]).T
        with np.errstate(all="ignore"):
            ratio = np.where(b > 0, a / b, np.nan)
            # The cluster-robust variance of a ratio. Uneven weeks count as fewer even ones (Kish 1965).
            by_weight, by_cases = np.maximum(b**2 / bb, 2), np.maximum(cases**2 / cases_squared, 2)
            variance = np.maximum(aa - 2 * ratio * ab + ratio**2 * bb, 0) / b**2 * by_weight / (by_weight - 1)
            reach = (_ALLOWANCE + _FOR_FEW_WEEKS / weeks) * _student(by_cases - 1) * np.sqrt(variance)
            reach[(weeks < FEWEST_WEEKS) | (finish == "total")] = np.nan
            found = _bounds(ratio, reach, values)
            found = np.where(finish == "root", np.sqrt(found), found)
            low, value, high = np.where(finish == "skill", 1 - np.sqrt(found[::-1]), found)
        return np.dstack([np.where(finish == "total", a, value), cases, low, high])


class Weekly(_Sums):
    """The last two axes of `sums` are the sum of the terms and their number, and the weeks of a stretch."""

    @property
    def tally(self) -> Tally:
        a, cases = self.sums[:, :, 0], self.sums[:, :, 1]
        b = cases.copy()
        for at, name in enumerate(self.scores):
            if per := FORMULAS[name].per:
                b[:, at] = a[:, self.scores.index(per)]
        moments = np.stack([a, b, a * a, a * b, b * b, cases, cases * cases, cases > 0], axis=2)
        return Tally(self.groups, self.scores, moments.sum(axis=-1))


class Cells:
    """Terms summed for each week and each value of a coordinate, so that any axis over it can be read."""

    def __init__(self, terms: Terms, issued: Ints, coordinate: Ints, stretch: Stretch) -> None:
        self._scores, shape = tuple(terms), (int(coordinate.max(initial=0)) + 1, stretch.weeks)
        cell, cells = coordinate * stretch.weeks + stretch.week_of(issued), math.prod(shape)
        sums = np.empty((len(terms), 2, cells))
        sums[:, 0] = [np.bincount(cell, each, cells) for each in terms.values()]
        sums[:, 1] = np.bincount(cell, minlength=cells)
        for at in np.flatnonzero(np.isnan(sums[:, 0]).any(axis=1)):  # the few scores that some cases lack
            known = ~np.isnan(each := terms[self._scores[at]])
            sums[at] = np.bincount(cell[known], each[known], cells), np.bincount(cell[known], minlength=cells)
        self._sums = np.moveaxis(sums.reshape(len(terms), 2, *shape), 2, 0)

    def by(self, axis: Axis, only: Container[str] | None = None) -> Weekly:
        wanted = [at for at, name in enumerate(self._scores) if only is None or name in only]
        membership = axis.membership[:, : len(self._sums)]
        present = membership @ self._sums[:, 0, 1].sum(axis=-1) > 0
        sums = self._sums[:, wanted]
        return Weekly(
            tuple(group for group, is_present in zip(axis.groups, present.tolist(), strict=True) if is_present),
            tuple(self._scores[at] for at in wanted),
            (membership[present] @ sums.reshape(len(sums), -1)).reshape(-1, *sums.shape[1:]),
        )


@dataclass(frozen=True)
class _Group(Mapping[str, Figure]):
    tally: Tally
    row: int

    def __getitem__(self, score: str) -> Figure:
        if score not in self.tally.scores:
            raise KeyError(score)
        value, count, low, high = self.tally.figures[self.row, self.tally.scores.index(score)].tolist()
        return Figure(value, round(count), low, high)

    def __iter__(self) -> Iterator[str]:
        return iter(self.tally.scores)

    def __len__(self) -> int:
        return len(self.tally.scores)


def _bounds(ratio: Floats, reach: Floats, values: np.ndarray) -> Floats:
    """The low bound, the ratio and the high bound: even on a log scale for sizes, and on a logit scale for shares."""
    step = np.array([-1, 0, 1])[:, None, None] * reach
    step[1] = 0
    odds = ratio / (1 - ratio) * np.exp(step / (ratio * (1 - ratio)))
    curved = np.where(values == "share", 1 - 1 / (1 + odds), ratio * np.exp(step / ratio))
    is_straight = (values == "any") | (step == 0) | np.isnan(curved)
    return np.asarray(np.where(is_straight, ratio + step, curved))


def _student(freedom: Floats) -> Floats:
    """The 97.5% point of Student's t, by Fisher's expansion. Importing scipy would take longer than a verification."""
    return np.polyval([1.590, 2.556, 2.823, 2.372, 1.960], 1 / freedom)
