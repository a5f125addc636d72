"""One weather model's temperatures, and the marks of a fault that they show without any other witness."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, Hour
from tempcast.core.doubts.doubt import NEVER, Mark, looks_fahrenheit

_REVISION = 5.5  # °C between a run and the one before, on average
_REVISION_REACH, _FEWEST_REVISED = 2 * DAY, 6  # hours. Further ahead, sound runs differ too much to be judged.
_RISE, _FALL = 6.5, 15.0  # °C from one hour to the next. A smaller fall may be a cold front.
_STEP_REACH = 30  # hours. Beyond it, services join two models into one curve, and the seam is a step.
_ENDING = 0.7  # of these limits is enough for a change to end a fault
_SHORTEST_FIXED_LEAD = 6  # hours. Runs that are downloaded every hour also start at one lead, but a shorter one.
_FLAT = 12  # hours


@dataclass(frozen=True)
class Change:
    """The values changed by `size`: those that arrived from one hour on, and are valid from another."""

    noticed: Hour
    arrived: Hour
    valid: Hour
    size: float = 0
    mark: Mark | None = None  # None if it is too small to start a fault
    whole_run: bool = False


@dataclass(frozen=True)
class ModelValues:
    """In order of valid hour, and then of arrival."""

    valid: Ints
    arrived: Ints  # the first whole hour at which each was known
    t2m: Floats

    def changed_by(self, change: Change) -> Mask:
        return (self.arrived >= change.arrived) & (self.valid >= change.valid)

    def first_changed_by(self, change: Change) -> int:
        return int(np.searchsorted(self._keys, (change.valid << 32) + change.arrived))

    def jumps(self) -> Iterator[Change]:
        """Runs that lie far from the run before."""
        compared = np.flatnonzero(~np.isnan(self._revision) & (self.valid - self.arrived <= _REVISION_REACH))
        first = self.arrived.min(initial=NEVER)
        run = self.arrived[compared] - first
        counts = np.bincount(run)
        sizes = np.bincount(run, self._revision[compared]) / np.maximum(counts, 1)
        for at in np.flatnonzero((counts >= _FEWEST_REVISED) & (np.abs(sizes) > _ENDING * _REVISION)):
            rows, hour, size = compared[run == at], int(first + at), float(sizes[at])
            # A run that starts where the last one did and then parts from it may have found a front.
            from_its_start = np.median(self._revision[rows[:3]]) / size > 0.4
            mark = _mark(self.t2m[rows], self._revision[rows]) if from_its_start and abs(size) > _REVISION else None
            yield Change(hour, hour, int(self.valid[self.arrived == hour][0]), size, mark, whole_run=True)

    def steps(self) -> Iterator[Change]:
        """Steps from one hour to the next, beyond the step at the same time a day earlier."""
        lead = self.valid - self.arrived
        found = np.flatnonzero((np.abs(self._step) > _ENDING * _REVISION) & (lead <= _STEP_REACH))
        step, before, day_before = self._step[found], self._hour_before[found], self._earlier(DAY, found)
        way, usual = np.sign(step), np.nan_to_num(np.where(day_before < 0, 0, self._step[day_before]))
        sizes = step - way * np.clip(way * usual, -1.5, 4)
        # An archive of forecasts at fixed leads has no runs to compare. There, a new level shows as a revised step.
        archived = (lead[found] == lead[before]) & (lead[found] >= _SHORTEST_FIXED_LEAD)
        revised = archived & (way * self._revision[found] > _REVISION)
        too_large = way * sizes > np.where(revised, _REVISION, np.where(way > 0, _RISE, _FALL))
        rebounds = self._step[before] / step < -0.5  # as after a shower
        for at, size, faulty in zip(found, sizes.tolist(), too_large & ~rebounds, strict=True):
            if abs(size) > _ENDING * _RISE:
                oldest = at  # earlier runs may have had the step already, when it was too far ahead to judge
                while abs(self._revision[oldest]) < abs(size) / 2 and self._step[oldest - 1] / size > 0.5:
                    oldest -= 1
                mark = _mark(self.t2m[at], self._step[at]) if faulty else None
                yield Change(int(self.arrived[at]), int(self.arrived[oldest]), int(self.valid[at]), size, mark)

    def flat_since(self) -> Ints:
        """The hour from which each value was seen to be part of a curve that stays at one temperature."""
        chains = np.flatnonzero(self._step == 0)[None]
        while chains.size and len(chains) <= _FLAT:
            chains = chains[:, self._step[chains[-1]] == 0]
            chains = np.vstack([chains, self._hour_before[chains[-1]]])
        since = np.full(len(self.t2m), NEVER)
        np.minimum.at(since, chains, np.broadcast_to(self.arrived[chains[0]], chains.shape))
        return since

    def _earlier(self, hours: int, at: Ints | slice = slice(None)) -> Ints:
        """The position of the newest value for that many hours earlier when each arrived, or -1."""
        found = np.searchsorted(self._keys, self._keys[at] - (hours << 32), side="right") - 1
        return np.where(self.valid[found] == self.valid[at] - hours, found, -1)

    @cached_property
    def _hour_before(self) -> Ints:
        return self._earlier(1)

    @cached_property
    def _step(self) -> Floats:
        return np.where(self._hour_before < 0, np.nan, self.t2m - self.t2m[self._hour_before])

    @cached_property
    def _revision(self) -> Floats:
        """The change from the model's previous value for the same hour."""
        return np.where(np.diff(self.valid, prepend=NEVER) == 0, np.diff(self.t2m, prepend=np.nan), np.nan)

    @cached_property
    def _keys(self) -> Ints:
        return (self.valid << 32) + self.arrived


def _mark(t2m: Floats, leap: Floats) -> Mark:
    return Mark.UNIT if np.mean(looks_fahrenheit(t2m, t2m - leap)) > 0.5 else Mark.STEP
