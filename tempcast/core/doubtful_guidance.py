"""Finding the guidance that bears a fault's mark, model by model, from what had arrived at the time.

A fault starts at some hour of arrival and some valid hour. It covers all of that model's values from there on, until
they jump back or the readings agree with them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask, known_median
from tempcast.core.clock import DAY, HOUR, Hour
from tempcast.core.doubts import NEVER, Doubt, Mark, looks_fahrenheit
from tempcast.core.guidance import Guidance
from tempcast.core.history import History
from tempcast.core.trailing import all_of_last, first_true

_REACH = 2 * DAY  # hours ahead. Further out, honest runs differ too much to be judged.
_STEP_REACH = 30  # services join two models into one curve beyond this, and the seam is a step
_REVISION = 5.5  # °C between a run and the one before, on average over at least half a day
_RISE, _FALL = 6.5, 15.0  # °C from one hour to the next. A smaller fall may be a cold front.
_FLAT = 12  # hours
_OUTLIER, _AGREES = 8.0, 3.0  # °C
_HOURS_TO_BE_SURE = 4
_LONGEST_DOUBT = 6 * DAY  # so that a forecast, which reads a week of guidance, still sees how the doubt began


@dataclass(frozen=True, order=True)
class _Change:
    """A model's values changed by `size`, for those that arrived from one hour on and are valid from another."""

    noticed: Hour
    valid: Hour
    arrived: Hour
    size: float
    mark: Mark | None  # None if it is large enough only to end a fault


@dataclass(frozen=True)
class _Values:
    """One model's temperatures, in order of valid hour and then of arrival."""

    rows: Ints  # in the guidance
    valid: Ints
    arrived: Ints  # the first whole hour at which each was known
    t2m: Floats

    def earlier(self, hours: int, at: Ints | slice = slice(None)) -> Ints:
        """The position of the newest value for that many hours earlier when each arrived, or -1."""
        found = np.searchsorted(self._keys, self._keys[at] - (hours << 32), side="right") - 1
        return np.where(self.valid[found] == self.valid[at] - hours, found, -1)

    def at(self, positions: Ints) -> Floats:
        return np.where(positions < 0, np.nan, self.t2m[positions])

    def first_of(self, change: _Change) -> int:
        return int(np.searchsorted(self._keys, (change.valid << 32) + change.arrived))

    def from_on(self, change: _Change) -> Mask:
        return (self.arrived >= change.arrived) & (self.valid >= change.valid)

    @cached_property
    def hour_before(self) -> Ints:
        return self.earlier(1)

    @cached_property
    def step(self) -> Floats:
        return self.t2m - self.at(self.hour_before)

    @cached_property
    def revision(self) -> Floats:
        """The change from the model's previous value for the same hour."""
        return np.append(np.nan, np.where(np.diff(self.valid) == 0, np.diff(self.t2m), np.nan))

    @cached_property
    def _keys(self) -> Ints:
        return (self.valid << 32) + self.arrived


def doubtful_guidance(guidance: Guidance, history: History, climate: Floats) -> tuple[Guidance, list[Doubt]]:
    """The guidance with its doubtful values marked, and the doubts."""
    if not len(guidance):
        return guidance, []
    latest = guidance.latest(history.hours)
    t2m, arrived = latest.t2m[:, 0], history.hours[:, None] - np.floor(latest.age[:, 0])
    miss = t2m - history["t2m"][:, None]
    fahrenheit = looks_fahrenheit(t2m, history["t2m"][:, None]) & (t2m - climate[:, None] > 1.5 * _OUTLIER)
    outvoted = (np.abs(t2m - known_median(t2m)[:, None]) > _OUTLIER) & ((~np.isnan(t2m)).sum(axis=1) > 2)[:, None]
    outlier = outvoted & ~(np.abs(miss) < _OUTLIER)

    aside, doubts = np.full((len(guidance), 2), NEVER), []
    for position, name in enumerate(guidance.models):
        rows = guidance.rows_of[position]
        values = _Values(rows, guidance.valid[rows], -(-guidance.known_at[rows] // HOUR), guidance.values[rows, 0])
        seen = _Seen(history.hours, arrived[:, position], miss[:, position])
        marked = {Mark.UNIT: fahrenheit[:, position], Mark.OUTLIER: outlier[:, position]}
        changes = sorted([*_jumps(values), *_steps(values), *seen.changes(marked)], key=_when)
        for mark, noticed, covered, until in _faults(values, changes, seen):
            aside[rows[covered], 0], aside[rows[covered], 1] = noticed, until[covered]
            lasting = covered & (until == NEVER)
            cleared = NEVER if lasting.any() else int(until[covered].max())
            arrivals = values.arrived[lasting if lasting.any() else covered]
            doubts.append(Doubt(mark, int(arrivals.min()), int(arrivals.max()), noticed, cleared, name))
        since = _flat_since(values)
        flat = (since < NEVER) & (since <= aside[rows, 1])
        aside[rows[flat], 0], aside[rows[flat], 1] = np.minimum(since[flat], aside[rows[flat], 0]), NEVER
        hours = np.unique(since[flat])
        for spell in np.split(hours, np.flatnonzero(np.diff(hours) > DAY) + 1) if len(hours) else ():
            doubts.append(Doubt(Mark.FLAT, int(spell[0]), int(spell[-1]), int(spell[0]), model=name))
    return (replace(guidance, aside=aside) if doubts else guidance), doubts


def _when(change: _Change) -> tuple[Hour, Hour]:
    return change.noticed, change.valid


@dataclass(frozen=True)
class _Seen:
    """For each hour of the readings, when one model's newest value arrived and how far above the reading it was."""

    hours: Ints
    arrived: Floats
    miss: Floats

    def changes(self, marked: dict[Mark, Mask]) -> Iterator[_Change]:
        """Faults that never jumped, or not within sight. A reading may come late, so it counts from the next hour."""
        for mark, mask in marked.items():
            for last in np.flatnonzero(all_of_last(mask, _HOURS_TO_BE_SURE)):
                first, size = last + 1 - _HOURS_TO_BE_SURE, float(np.nan_to_num(self.miss[last]))
                yield _Change(int(self.hours[last]) + 1, int(self.hours[first]), int(self.arrived[first]), size, mark)

    def agreement(self, fault: _Change) -> Iterator[_Change]:
        rows = np.flatnonzero((self.arrived >= fault.arrived) & (self.hours >= fault.valid) & ~np.isnan(self.miss))
        agreed = all_of_last(np.abs(self.miss[rows]) < _AGREES, _HOURS_TO_BE_SURE) & (self.hours[rows] >= fault.noticed)
        if agreed.any():
            first, last = rows[first_true(agreed) + np.array([1 - _HOURS_TO_BE_SURE, 0])]
            since = fault if first == rows[0] else _Change(0, int(self.hours[first]), int(self.arrived[first]), 0, None)
            yield replace(since, noticed=int(self.hours[last]) + 1)


def _faults(values: _Values, changes: list[_Change], seen: _Seen) -> Iterator[tuple[Mark, Hour, Mask, Ints]]:
    """Each fault's mark, when it was noticed, the values that it covers, and the hour from which each counts again."""
    taken, ends = np.zeros(len(values.t2m), bool), list[_Change]()
    for at, change in enumerate(changes):
        if not change.mark or taken[values.first_of(change)] or any(_repeats(change, end) for end in ends):
            continue
        undone = (later for later in changes[at + 1 :] if _undoes(later, change))
        expiry = change.noticed + _LONGEST_DOUBT if change.mark is Mark.STEP else NEVER
        end = min(
            [*islice(undone, 1), *seen.agreement(change), _Change(expiry, change.valid, expiry, 0, None)], key=_when
        )
        until = np.where(values.from_on(end), end.noticed, NEVER)
        covered = values.from_on(change) & ~taken & (until > np.maximum(values.arrived, change.noticed))
        taken |= covered
        ends.append(end)
        if covered.any():
            yield change.mark, change.noticed, covered, until


def _undoes(later: _Change, fault: _Change) -> bool:
    return -later.size * np.sign(fault.size) > min(0.6 * abs(fault.size), _FALL) and later.valid >= fault.valid


def _repeats(change: _Change, end: _Change) -> bool:
    """Whether this is a fault's end once more: it shows in each run that crosses it, and in several ways."""
    return change.size * end.size > 0 and (change.valid == end.valid or change.noticed == end.noticed)


def _jumps(values: _Values) -> Iterator[_Change]:
    """Runs that lie far from the run before."""
    compared = np.flatnonzero(~np.isnan(values.revision) & (values.valid - values.arrived <= _REACH))
    first = values.arrived.min()
    run = values.arrived[compared] - first
    counts = np.bincount(run)
    sizes = np.bincount(run, values.revision[compared]) / np.maximum(counts, 1)
    for at in np.flatnonzero((counts >= DAY // 2) & (np.abs(sizes) > 0.6 * _REVISION)):
        rows, hour = compared[run == at], int(first + at)
        # A run that changes only part-way has a step, and its hours before that are sound.
        whole = np.median(values.revision[rows[:3]]) / sizes[at] > 0.3
        mark = _leap_mark(values.t2m[rows], values.revision[rows]) if whole and abs(sizes[at]) > _REVISION else None
        yield _Change(hour, int(values.valid[values.arrived == hour][0]), hour, float(sizes[at]), mark)


def _steps(values: _Values) -> Iterator[_Change]:
    """Steps from one hour to the next, beyond the step at the same time a day earlier."""
    found = np.flatnonzero((np.abs(values.step) > 0.6 * _RISE) & (values.valid - values.arrived <= _STEP_REACH))
    step, day_before = values.step[found], values.earlier(DAY, found)
    usual = np.clip(np.nan_to_num(np.where(day_before < 0, 0, values.step[day_before])), -4, 4)
    sizes = np.clip(step - usual, -np.abs(step) - 1.5, np.abs(step) + 1.5)
    # No front explains a fall that lies between two arrivals and changes what the model had said of that hour.
    between = values.arrived[values.hour_before[found]] != values.arrived[found]
    falls = (sizes < -_FALL) | (between & (np.maximum(sizes, values.revision[found]) < -_RISE))
    for at, size, faulty in zip(found, sizes, falls | (sizes > _RISE), strict=True):
        if abs(size) > 0.7 * _RISE:
            oldest = at  # earlier runs may have had the step already, when it was too far ahead to judge
            while abs(values.revision[oldest]) < abs(size) / 2 and values.step[oldest - 1] / size > 0.5:
                oldest -= 1
            mark = _leap_mark(values.t2m[at], values.step[at]) if faulty else None
            yield _Change(int(values.arrived[at]), int(values.valid[at]), int(values.arrived[oldest]), size, mark)


def _leap_mark(t2m: Floats, leap: Floats) -> Mark:
    return Mark.UNIT if np.mean(looks_fahrenheit(t2m, t2m - leap)) > 0.5 else Mark.STEP


def _flat_since(values: _Values) -> Ints:
    """The hour from which each value was seen to be part of a curve that stays at one temperature."""
    chains = np.flatnonzero(values.step == 0)[None]
    while chains.size and len(chains) <= _FLAT:
        chains = chains[:, values.step[chains[-1]] == 0]
        chains = np.vstack([chains, values.hour_before[chains[-1]]])
    since = np.full(len(values.t2m), NEVER)
    np.minimum.at(since, chains, np.broadcast_to(values.arrived[chains[0]], chains.shape))
    return since
