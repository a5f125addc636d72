"""Readings that leap away from what was expected: a sensor taken indoors, a broken probe, a change of unit."""

from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour
from tempcast.core.doubts.doubt import Doubt, Mark, looks_fahrenheit
from tempcast.core.doubts.readings import DISAGREES, LARGEST_FRONT, ROOM_RANGE, Readings, in_room
from tempcast.core.doubts.trailing import all_of_last, first_true
from tempcast.core.doubts.witnesses import Witnesses

_MEMORY = 21 * DAY  # readings for which a step is remembered
# In °C an hour beyond the expected change. Real air seldom warms abruptly, but storms and fronts cool it fast.
_RISE, _FALL = 7.0, 8.0
_WITHOUT_GUIDANCE = 1.25  # times as much, since the climate foresees no front
_BEYOND_PRECEDENT = 1.15  # times the site's largest recent step
_STEP_READINGS = 3  # a sensor in its housing takes a while to follow
_AGREES, _AGREEING_READINGS = 3.5, 3  # °C, and how often in a row
_PATIENCE_WITH_A_FRONT, _PATIENCE = 12, 3 * DAY  # hours until a step that no guidance contradicts is believed


def steps(readings: Readings, witnesses: Witnesses, faulty: set[Hour]) -> Iterator[Doubt]:
    """A leap away from an hour that is known to be `faulty` is a recovery."""
    hours = readings.hours
    suspects = np.flatnonzero(np.abs(readings.miss) > DISAGREES)
    before = np.maximum(suspects[:, None] - np.arange(1, _STEP_READINGS + 1), 0)
    way, guided = np.sign(readings.miss[suspects]), readings.guided[suspects]
    # Weather has longer to change across a gap, and the guidance foresees more of that change than the climate does.
    allowance = np.sqrt(np.clip(hours[suspects, None] - hours[before], 1, np.where(guided, 4, 9)[:, None]))
    leaps = _leap(readings, before, suspects[:, None])
    paces = way[:, None] * leaps / allowance
    too_fast = paces > (np.where(way > 0, _RISE, _FALL) * np.where(guided, 1, _WITHOUT_GUIDANCE))[:, None]
    if not too_fast.any():
        return
    every = np.arange(len(hours))
    precedents = np.append(0, _leap(readings, every[:-1], every[1:]) / np.sqrt(np.diff(hours)))
    end = 0
    for suspect in np.flatnonzero(too_fast.any(axis=1)):
        found = suspect, first_true(too_fast[suspect])
        first, noticed = int(before[found]) + 1, int(suspects[suspect])
        largest = np.max(way[suspect] * precedents[max(0, first - _MEMORY) : first], initial=0)
        if first <= end or hours[first - 1] in faulty or paces[found] < _BEYOND_PRECEDENT * largest:
            continue
        end, proves_right = _end(readings, witnesses, noticed, float(leaps[found]))
        precedents[first : end + 1] = 0
        t2m = readings.t2m[noticed]
        mark = Mark.UNIT if looks_fahrenheit(t2m, readings.t2m[first - 1]) and not in_room(t2m) else Mark.STEP
        yield readings.doubt(mark, first, end - 1, noticed, proves_right=proves_right)


def _leap(readings: Readings, before: Ints, after: Ints) -> Floats:
    """The change beyond what was expected. It is never much more than the change itself, should the guidance jump."""
    most = 1.5 * np.abs(readings.t2m[after] - readings.t2m[before])
    return np.asarray(np.nan_to_num(np.clip(readings.miss[after] - readings.miss[before], -most, most)))


def _end(readings: Readings, witnesses: Witnesses, noticed: int, leap: float) -> tuple[int, bool]:
    """The first reading to trust again, and whether those before it proved right.

    A fault ends with a leap back. After real weather, the readings and what was expected drift together instead.
    """
    ahead = slice(noticed, noticed + _MEMORY)
    t2m, guided, age = readings.t2m[ahead], readings.guided[ahead], readings.hours[ahead] - readings.hours[noticed]
    # The climate is taken from before the step, or it would come to agree with the fault.
    climate = witnesses.climate[readings.hours[noticed] - witnesses.start + age % DAY]
    climate = np.where(np.isnan(climate), readings.expected[noticed], climate)
    expected, size = np.where(guided, readings.expected[ahead], climate), abs(leap)
    miss = np.sign(leap) * (t2m - expected)
    back = -np.diff(miss, prepend=miss[0])
    leaps_back = (back > 0.7 * size) | ((back > min(size / 2, DISAGREES)) & (miss < np.maximum(_AGREES, back / 2)))

    has_moved = np.maximum.accumulate(t2m) - np.minimum.accumulate(t2m) > ROOM_RANGE + 1
    agrees = all_of_last(miss < _AGREES, _AGREEING_READINGS) & (has_moved | ~in_room(t2m))
    patience = _PATIENCE_WITH_A_FRONT if -LARGEST_FRONT < leap < 0 and not guided[0] else _PATIENCE
    possible = has_moved & ~(miss > 2 * LARGEST_FRONT) & ~looks_fahrenheit(t2m, expected)
    end = first_true(leaps_back | agrees | (~guided & (age >= patience) & possible))
    return noticed + end, end < len(t2m) and not leaps_back[end] and size < 2 * LARGEST_FRONT
