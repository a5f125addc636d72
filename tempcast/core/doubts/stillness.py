"""Readings that stay still while the weather moves: a dead sensor, and one that is indoors."""

from collections.abc import Iterator

import numpy as np

from tempcast.core.clock import DAY
from tempcast.core.doubts.doubt import Doubt, Mark
from tempcast.core.doubts.readings import DISAGREES, ROOM_RANGE, Readings, in_room
from tempcast.core.doubts.trailing import first_true, mean_of_last, range_of_last, runs

_SURPRISE = 20  # how unlikely a run of repeats must be, roughly as a natural logarithm
_LONGEST_REST = 22  # hours
_LONGEST_GAP = 3  # hours between two readings that count as a repeat
_ONE_NOTCH = 1.2  # °C, a little over the coarsest thermometer's step
_LARGEST_CHANGE_INDOORS = 1.8  # °C from one reading to the next


def repeats(readings: Readings) -> Iterator[Doubt]:
    """One value over and over, for longer than this sensor rests, and sooner if the weather should have moved."""
    hours, t2m = readings.hours, readings.t2m
    repeated = np.append((np.diff(t2m) == 0) & (np.diff(hours) <= _LONGEST_GAP), False)
    firsts, lasts = runs(repeated)
    firsts, lasts = firsts[lasts > firsts], lasts[lasts > firsts] + 1
    # A thermometer that reads whole degrees repeats itself up to half the time, and a fine one hardly ever.
    share = np.where(firsts > 2 * DAY, mean_of_last(repeated, 14 * DAY)[firsts - 1], 1)
    rarity = -np.log(np.clip(share, 0.05, 0.5))[:, None]

    rows = np.minimum(firsts[:, None] + np.arange(_LONGEST_REST + 1), lasts[:, None])
    count, expected = rows - firsts[:, None], readings.expected[rows]
    movement = np.nan_to_num(np.fmax.accumulate(expected, axis=1) - np.fmin.accumulate(expected, axis=1))
    surprise = count * rarity + movement * np.where(readings.guided[rows], np.maximum(3, 2.2 * rarity), 0.5)
    dead = (count > 1) & ((surprise > _SURPRISE) | (hours[rows] - hours[firsts, None] >= _LONGEST_REST))
    for run in np.flatnonzero(dead.any(axis=1)):
        first, last = firsts[run], lasts[run]
        # Fog and melting snow also hold a thermometer still, but then it moves on by a single notch.
        real = np.ptp(t2m[last : last + 2]) < _ONE_NOTCH and (last - first) * rarity[run, 0] < _SURPRISE
        yield readings.doubt(Mark.FLAT, first + 1, last, rows[run, first_true(dead[run])], proves_right=bool(real))


def indoors(readings: Readings) -> Iterator[Doubt]:
    """Readings that have lost their daily cycle, and stay at a room's temperature."""
    t2m, miss = readings.t2m, readings.miss
    # A dull day is cool and has no cycle either, and only guidance can tell that one was not expected.
    suspects = np.flatnonzero(in_room(t2m) & (np.where(readings.guided, np.abs(miss), miss) > DISAGREES))
    marked = np.zeros(len(t2m), bool)
    for guided, count in ((True, DAY // 2), (False, DAY)):
        at = suspects[(readings.guided[suspects] == guided) & (suspects >= count)]
        still = range_of_last(t2m, count, at) <= ROOM_RANGE
        marked[at] = still & (range_of_last(readings.expected, count, at) > 2 * ROOM_RANGE)
    jumps = np.abs(np.diff(t2m, prepend=np.nan)) > _LARGEST_CHANGE_INDOORS
    last = -1
    for noticed in np.flatnonzero(marked).tolist():
        if noticed > last:
            outside = np.abs(t2m - t2m[noticed + 1 - DAY // 2 : noticed + 1].mean()) > ROOM_RANGE
            first = noticed + 1 - first_true(outside[noticed::-1][: noticed - last])
            last = noticed + first_true((outside | jumps)[noticed + 1 :])
            real = not jumps[last + 1 : last + 2].any() and last - first < 2 * DAY
            yield readings.doubt(Mark.INDOORS, first, last, noticed, proves_right=real)
