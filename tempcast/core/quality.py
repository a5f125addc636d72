"""Quality control. Flags are worked out whenever a series is read, so the store keeps every value as it came."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.history import VARIABLES, History

# No flag depends on a value further away than this, so a part of a series is judged as the whole would be.
REACH = 96

_LONGEST_SPIKE = 3  # readings
_LONGEST_GAP = 6  # hours over which two readings still count as neighbours
_BACKGROUND = 5  # readings before a spike that show what the level was
_WIDER = 1.5  # what each further hour of a departure adds to its limit, so that a desert's afternoon is no spike


class Flag(IntEnum):
    GOOD = 0
    IMPOSSIBLE = 1
    SPIKE = 2
    STUCK = 3


@dataclass(frozen=True)
class Limits:
    lowest: float  # a little beyond the world records
    highest: float
    spike: float = np.inf  # away from the readings on both sides, an hour apart
    stuck: int = 48  # hours without a change
    rests_at_zero: bool = False  # calm and dry spells may last any time

    def exclude(self, values: Floats) -> Mask:
        return (values < self.lowest) | (values > self.highest)


LIMITS = {
    "t2m": Limits(-90, 60, spike=8, stuck=24),
    "d2m": Limits(-100, 40, spike=12, stuck=36),
    "sp": Limits(300, 1100, spike=8, stuck=60),
    "u10": Limits(-115, 115, rests_at_zero=True),
    "v10": Limits(-115, 115, rests_at_zero=True),
    "tp": Limits(0, 400, rests_at_zero=True),
}
_COARSE_PATIENCE = 18  # more hours for a thermometer that reads in big steps, as it can rest for a day under fog


def flags(history: History, foresight: int = REACH) -> Ints:
    """A Flag for each value, judged from the past and at most `foresight` later hours."""
    found = np.zeros(history.values.shape, np.int8)
    for column, variable in enumerate(VARIABLES):
        limits, series = LIMITS[variable], np.ascontiguousarray(history.values[:, column])
        impossible = limits.exclude(series)
        found[impossible, column] = Flag.IMPOSSIBLE
        hours = np.flatnonzero(~(impossible | np.isnan(series)))
        if not len(hours):
            continue
        values = series[hours]
        for run in _stuck(hours, values, variable, foresight):
            found[hours[run], column] = Flag.STUCK
        for spikes in _spikes(hours, values, limits.spike, foresight):
            found[hours[spikes], column] = Flag.SPIKE
    return found


def screened(history: History, foresight: int = REACH) -> History:
    """The series with its flagged values left out."""
    return replace(history, values=np.where(flags(history, foresight), np.nan, history.values))


def _spikes(hours: Ints, values: Floats, limit: float, foresight: int) -> Iterator[Ints]:
    """Positions of readings that leave the level and come back to it. A front does not come back."""
    starts = np.flatnonzero(np.abs(np.diff(values)) > limit) + 1
    starts = starts[hours[starts] - hours[starts - 1] <= _LONGEST_GAP]
    if not len(starts):
        return
    # A good reading just after a spike jumps too, but it jumps back to the level before.
    earlier = np.maximum(starts[:, None] - np.arange(1, _BACKGROUND + 1), 0)
    recent = hours[starts, None] - hours[earlier] <= _BACKGROUND * _LONGEST_GAP
    level = np.nanmedian(np.where(recent, values[earlier], np.nan), axis=1)
    way = np.sign(values[starts] - values[starts - 1])
    leaves = way * (values[starts] - level) > limit / 2
    starts, way = starts[leaves], way[leaves]

    least = np.full(len(starts), np.inf)
    before, last = starts - 1, len(values) - 1
    for width in range(1, _LONGEST_SPIKE + 1):
        after = np.minimum(starts + width, last)
        least = np.minimum(least, way * values[after - 1])
        span = hours[after] - hours[before]
        departure = least - np.maximum(way * values[before], way * values[after])
        back = (departure > limit + _WIDER * (span - 2)) & (span <= 2 * _LONGEST_GAP) & (starts + width <= last)
        for inside in (starts[back] + step for step in range(width)):
            yield inside[hours[after[back]] - hours[inside] <= foresight]

    # Until the next reading shows which it was, only a leap beyond nearly every front is distrusted.
    waiting = (starts == last) | (hours[np.minimum(starts + 1, last)] - hours[starts] > min(foresight, _LONGEST_GAP))
    leap = np.abs(values[starts] - values[before]) > 2 * limit * np.sqrt(hours[starts] - hours[before])
    yield starts[waiting & leap]


def _stuck(hours: Ints, values: Floats, variable: str, foresight: int) -> Iterator[slice]:
    """Runs of one value, each from the hour at which it can be seen to last too long."""
    limits = LIMITS[variable]
    repeats = (values[1:] == values[:-1]) & (np.diff(hours) <= _LONGEST_GAP)
    if limits.rests_at_zero:
        repeats &= values[1:] != 0
    firsts, lasts = np.flatnonzero(np.diff(repeats, prepend=False, append=False)).reshape(-1, 2).T
    long = hours[lasts] - hours[firsts] >= limits.stuck
    for first, last in zip(firsts[long], lasts[long], strict=True):
        patience = limits.stuck + _COARSE_PATIENCE * (variable in ("t2m", "d2m") and _is_coarse(values[first]))
        shows = np.searchsorted(hours, hours[first] + patience)
        if shows <= last:
            yield slice(max(first, np.searchsorted(hours, hours[shows] - foresight)), last + 1)


def _is_coarse(celsius: float) -> bool:
    """Whether this could be a reading in half degrees Celsius, or in whole degrees Fahrenheit."""
    fahrenheit = celsius * 1.8 + 32
    return abs(2 * celsius - round(2 * celsius)) < 0.02 or abs(fahrenheit - round(fahrenheit)) < 0.09
