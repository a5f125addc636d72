"""Setting guidance aside, model by model.

A fault starts at some hour of arrival and some valid hour. It covers all of that model's values from there on, until
they jump back or the readings agree with them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask, known_median
from tempcast.core.clock import DAY, HOUR, Hour
from tempcast.core.doubts.doubt import FAHRENHEIT_GAP, NEVER, Doubt, Mark, looks_fahrenheit
from tempcast.core.doubts.model_values import Change, ModelValues
from tempcast.core.doubts.trailing import all_of_last, first_true
from tempcast.core.guidance import Guidance
from tempcast.core.history import History

_OUTLIER, _AGREES = 8.0, 3.0  # °C
_HOURS_TO_BE_SURE = 4
_LONGEST_STEP = 6 * DAY  # after which the new level is the model's own, as when it has moved to another grid cell
_SURELY_UNDONE = 15  # °C. The step back from °F can be far smaller than the step into it.


@dataclass(frozen=True)
class _Misses:
    """For each hour, how far one model's newest value was above the reading, and when that value arrived.

    A reading may be taken after its hour, so it counts as a witness from the next.
    """

    hours: Ints
    miss: Floats
    arrived: Floats

    def lasting(self, marks: Mapping[Mark, Mask]) -> Iterator[Change]:
        """Faults that never jumped, or not within sight."""
        for mark, marked in marks.items():
            for last in np.flatnonzero(all_of_last(marked, _HOURS_TO_BE_SURE)):
                yield replace(self._change(last + 1 - _HOURS_TO_BE_SURE, last), mark=mark)

    def are_corrected_by(self, change: Change) -> bool:
        """Whether the model was far from the last reading, and has moved towards it."""
        return bool(np.any(-self.miss[self.hours == change.noticed - 1] * change.size > 0.7 * change.size**2))

    def agreement(self, fault: Change) -> Iterator[Change]:
        """Where the doubted values first agree with the readings, if they ever do."""
        rows = np.flatnonzero((self.arrived >= fault.arrived) & (self.hours >= fault.valid) & ~np.isnan(self.miss))
        agreed = all_of_last(np.abs(self.miss[rows]) < _AGREES, _HOURS_TO_BE_SURE) & (self.hours[rows] >= fault.noticed)
        if (at := first_true(agreed)) < len(rows):
            change = replace(self._change(rows[at + 1 - _HOURS_TO_BE_SURE], rows[at]), size=0)
            yield replace(fault, noticed=change.noticed) if at < _HOURS_TO_BE_SURE else change

    def _change(self, first: np.integer, last: np.integer) -> Change:
        size = float(np.nan_to_num(self.miss[last]))
        return Change(int(self.hours[last]) + 1, int(self.arrived[first]), int(self.hours[first]), size)


def doubtful_guidance(guidance: Guidance, history: History, climate: Floats) -> tuple[Guidance, list[Doubt]]:
    """The guidance with its doubtful values marked, and the doubts."""
    if not len(guidance):
        return guidance, []
    latest, readings = guidance.latest(history.hours), history["t2m"][:, None]
    t2m, arrived = latest.t2m[:, 0], history.hours[:, None] - np.floor(latest.age[:, 0])
    fahrenheit = looks_fahrenheit(t2m, readings) & (t2m - climate[:, None] > FAHRENHEIT_GAP)
    outvoted = (np.abs(t2m - known_median(t2m)[:, None]) > _OUTLIER) & ((~np.isnan(t2m)).sum(axis=1) > 2)[:, None]
    outlier = outvoted & ~(np.abs(t2m - readings) < _OUTLIER)

    aside, doubts = np.full((len(guidance), 2), NEVER), []
    for model, (name, rows) in enumerate(zip(guidance.models, guidance.rows_of, strict=True)):
        values = ModelValues(guidance.valid[rows], -(-guidance.known_at[rows] // HOUR), guidance.values[rows, 0])
        misses = _Misses(history.hours, t2m[:, model] - history["t2m"], arrived[:, model])
        lasting = misses.lasting({Mark.UNIT: fahrenheit[:, model], Mark.OUTLIER: outlier[:, model]})
        aside[rows], found = _judge_model(
            values, sorted([*values.jumps(), *values.steps(), *lasting], key=_when), misses
        )
        doubts += [replace(doubt, model=name) for doubt in found]
    return (replace(guidance, aside=aside) if doubts else guidance), doubts


def _judge_model(values: ModelValues, changes: list[Change], misses: _Misses) -> tuple[Ints, list[Doubt]]:
    """For each value, the hour from which it is set aside and the hour from which it counts again. Then the doubts."""
    since, until = np.full((2, len(values.t2m)), NEVER)
    doubts, ends = [], list[Change]()
    for at, change in enumerate(changes):
        if not change.mark or since[values.first_changed_by(change)] < NEVER:
            continue
        if misses.are_corrected_by(change) or any(_shows_again(end, change) for end in ends):
            continue
        ends.append(end := _end(change, changes[at + 1 :], misses))
        counts_from = np.where(values.changed_by(end), end.noticed, NEVER)
        rows = values.changed_by(change) & (since == NEVER) & (counts_from > np.maximum(values.arrived, change.noticed))
        since[rows], until[rows] = change.noticed, counts_from[rows]
        if rows.any():
            cleared = until[rows].max()
            arrivals = values.arrived[rows & (until == cleared)]
            doubts.append(Doubt(change.mark, int(arrivals.min()), int(arrivals.max()), change.noticed, int(cleared)))

    flat_since = values.flat_since()
    if (flat := (flat_since < NEVER) & (flat_since <= until)).any():
        since[flat], until[flat] = np.minimum(since, flat_since)[flat], NEVER
        hours = np.unique(flat_since[flat])
        for spell in np.split(hours, np.flatnonzero(np.diff(hours) > DAY) + 1):
            doubts.append(Doubt(Mark.FLAT, int(spell[0]), int(spell[-1]), int(spell[0])))
    return np.column_stack([since, until]), doubts


def _end(fault: Change, later: list[Change], misses: _Misses) -> Change:
    enough = min(0.6 * abs(fault.size), _SURELY_UNDONE)
    undoing = (
        change
        for change in later
        if -change.size * np.sign(fault.size) > enough
        and change.valid >= fault.valid
        and (change.whole_run or not fault.whole_run)
    )
    expiry = fault.noticed + _LONGEST_STEP if fault.mark is Mark.STEP else NEVER
    return min([*islice(undoing, 1), *misses.agreement(fault), Change(expiry, expiry, fault.valid)], key=_when)


def _shows_again(end: Change, change: Change) -> bool:
    """A fault's end shows in each run that crosses it, and both as a jump and as a step."""
    return change.size * end.size > 0 and (change.valid == end.valid or change.noticed == end.noticed)


def _when(change: Change) -> tuple[Hour, Hour]:
    return change.noticed, change.valid
