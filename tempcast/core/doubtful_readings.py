"""Finding the readings that disagree with what was expected and bear a fault's mark.

Each rule decides about an hour from that hour and earlier ones alone, so one pass over years of readings gives the
verdicts that live forecasts would have reached. The rules scan whole arrays, and loop only over what they find.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, Hour
from tempcast.core.doubts import NEVER, Doubt, Mark, looks_fahrenheit
from tempcast.core.history import History
from tempcast.core.trailing import all_of_last, first_true, mean_of_last, range_of_last, runs
from tempcast.core.witnesses import Witnesses

_MEMORY = 21 * DAY  # readings: how far back a step is remembered

# In °C an hour beyond the expected change. Real air seldom warms abruptly, but storms and fronts cool it fast.
_RISE, _FALL = 7.0, 8.0
_WITHOUT_GUIDANCE = 1.25  # times as much, since the climate foresees no front
_BEYOND_PRECEDENT = 1.15
_STEP_READINGS = 3  # a sensor in its housing takes a while to follow
_DISAGREES, _AGREES = 5.5, 3.5  # °C from what was expected
_AGREEING_READINGS = 3
_LARGEST_FRONT = 15  # °C
_PATIENCE_WITH_A_FRONT, _PATIENCE = 12, 3 * DAY  # hours, where no guidance can contradict a step

_SURPRISE = 20  # how unlikely a run of repeats must be, roughly as a natural logarithm
_LONGEST_REST = 22  # hours

_ROOM = 17, 30  # °C
_ROOM_RANGE = 2.5

# For each number of hours fast, what its evidence counts for with guidance and without.
_CLOCK_ERRORS = {12: (0.9, 0.45), 6: (0.7, 0), 18: (0.7, 0)}
_CLOCK_WRONG, _CLOCK_RIGHT = 20, 4  # the evidence needed, in degree hours
_CLOCK_CONFIRMED = 8  # readings


@dataclass(frozen=True)
class _Readings:
    """The hours that have a reading, with what each was expected to be."""

    hours: Ints
    t2m: Floats
    expected: Floats
    miss: Floats
    guided: Mask

    def doubt(self, mark: Mark, first: int, last: int, noticed: int, *, proves_right: bool = False) -> Doubt:
        """From positions among the readings. It is the reading after the last that can prove them right."""
        cleared = int(self.hours[last + 1]) if proves_right and last + 1 < len(self.hours) else NEVER
        return Doubt(mark, int(self.hours[first]), int(self.hours[last]), int(self.hours[noticed]), cleared)


def doubtful_readings(history: History, witnesses: Witnesses, solar_offset: int) -> list[Doubt]:
    rows = np.flatnonzero(~np.isnan(history["t2m"]))
    if len(rows) <= _STEP_READINGS:
        return []
    t2m, expected = history["t2m"][rows], witnesses.expected[rows]
    readings = _Readings(history.start + rows, t2m, expected, t2m - expected, ~np.isnan(witnesses.guidance[rows]))
    found = [*_repeats(readings), *_indoors(readings)]
    found += _steps(readings, witnesses.climate, history.start, recoveries={doubt.last for doubt in found})
    evidence = _clock_evidence(readings, history, witnesses, solar_offset)
    # The reading that ends another fault also ends whatever that fault made of the clock.
    ends = np.searchsorted(readings.hours, [doubt.last + 1 for doubt in found if doubt.cleared == NEVER])
    evidence[:, ends[ends < len(rows)]] = -_CLOCK_WRONG
    found += [doubt for each in evidence for doubt in _wrong_clock(readings, each)]

    def once_read(hour: Hour) -> Hour:
        return hour if hour == NEVER else hour + int(history.late[hour - history.start])

    return [replace(doubt, noticed=once_read(doubt.noticed), cleared=once_read(doubt.cleared)) for doubt in found]


def _steps(readings: _Readings, climate: Floats, start: Hour, recoveries: set[Hour]) -> Iterator[Doubt]:
    """Readings that leap away from what was expected, further than the site's weather has lately."""
    hours, miss = readings.hours, readings.miss
    suspects = np.flatnonzero(np.abs(miss) > _DISAGREES)
    if not len(suspects):
        return
    before = np.maximum(suspects[:, None] - np.arange(1, _STEP_READINGS + 1), 0)
    way, guided = np.sign(miss[suspects]), readings.guided[suspects]
    # Weather has longer to change across a gap, and the guidance knows more of that than the climate does.
    allowance = np.sqrt(np.clip(hours[suspects, None] - hours[before], 1, np.where(guided, 4, 9)[:, None]))
    paces = way[:, None] * _leap(readings, before, suspects[:, None]) / allowance
    limits = np.where(way > 0, _RISE, _FALL) * np.where(guided, 1, _WITHOUT_GUIDANCE)
    precedents = np.append(0, _leap(readings, np.arange(len(hours) - 1), np.arange(1, len(hours))))
    precedents[1:] /= np.sqrt(np.diff(hours))
    trusted_from = 0
    for at in np.flatnonzero((paces > limits[:, None]).any(axis=1)):
        noticed, back = int(suspects[at]), first_true(paces[at] > limits[at])
        first = int(before[at, back]) + 1
        largest = np.max(way[at] * precedents[max(0, first - _MEMORY) : first], initial=0)
        if first <= trusted_from or hours[first - 1] in recoveries or paces[at, back] < _BEYOND_PRECEDENT * largest:
            continue
        size = way[at] * paces[at, back] * allowance[at, back]
        # The climate is taken from before the step, or it would come to agree with the fault.
        ahead = hours[noticed : noticed + _MEMORY]
        earlier_climate = climate[hours[first] - start + (ahead - hours[first]) % DAY]
        trusted_from, proves_right = _end_of_step(readings, noticed, size, earlier_climate)
        unit = looks_fahrenheit(readings.t2m[noticed], readings.t2m[first - 1]) and not _in_room(readings.t2m[noticed])
        yield readings.doubt(
            Mark.UNIT if unit else Mark.STEP, first, trusted_from - 1, noticed, proves_right=proves_right
        )
        precedents[first : trusted_from + 1] = 0


def _leap(readings: _Readings, before: Ints, after: Ints) -> Floats:
    """The change beyond what was expected. It is not much more than the change itself, should the guidance jump."""
    change = readings.t2m[after] - readings.t2m[before]
    reach = 1.5 * np.abs(change)
    return np.asarray(np.nan_to_num(np.clip(readings.miss[after] - readings.miss[before], -reach, reach)))


def _end_of_step(readings: _Readings, noticed: int, size: float, climate: Floats) -> tuple[int, bool]:
    """The first reading to trust again, and whether those before it proved right.

    A fault ends with a leap back. Real weather and its witnesses drift together instead.
    """
    ahead = slice(noticed, noticed + _MEMORY)
    t2m, guided, age = readings.t2m[ahead], readings.guided[ahead], readings.hours[ahead] - readings.hours[noticed]
    expected = np.where(guided, readings.expected[ahead], climate)
    way, size = np.sign(size), abs(size)
    miss = way * (t2m - expected)
    back = -np.diff(miss, prepend=miss[0])
    returns = (back > 0.7 * size) | ((back > min(size / 2, _DISAGREES)) & (miss < np.maximum(_AGREES, back / 2)))

    moved = np.maximum.accumulate(t2m) - np.minimum.accumulate(t2m) > _ROOM_RANGE + 1
    agrees = all_of_last(miss < _AGREES, _AGREEING_READINGS) & (moved | ~_in_room(t2m))
    patience = _PATIENCE_WITH_A_FRONT if way < 0 and size < _LARGEST_FRONT and not guided[0] else _PATIENCE
    unopposed = ~guided & (age >= patience) & moved & ~(miss > 2 * _LARGEST_FRONT) & ~looks_fahrenheit(t2m, expected)
    end = first_true(returns | agrees | unopposed)
    return noticed + end, end < len(t2m) and not returns[end] and size < 2 * _LARGEST_FRONT


def _repeats(readings: _Readings) -> Iterator[Doubt]:
    """One value over and over, for longer than this sensor rests, and sooner if the weather should have moved."""
    hours, t2m = readings.hours, readings.t2m
    repeats = np.append(False, (np.diff(t2m) == 0) & (np.diff(hours) <= _STEP_READINGS))
    firsts, lasts = runs(repeats)
    long = lasts - firsts >= 2
    # A thermometer that reads whole degrees repeats itself half the time, and a fine one hardly ever.
    rarity = -np.log(
        np.clip(np.where(firsts > 2 * DAY, mean_of_last(repeats, 14 * DAY)[firsts - 1], 1)[long], 0.05, 0.5)
    )
    firsts, lasts = firsts[long] - 1, lasts[long]
    rows = np.minimum(firsts[:, None] + np.arange(_LONGEST_REST + 1), lasts[:, None])
    expected = readings.expected[rows]
    movement = np.nan_to_num(np.fmax.accumulate(expected, axis=1) - np.fmin.accumulate(expected, axis=1))
    surprise = (rows - firsts[:, None]) * rarity[:, None] + movement * np.where(readings.guided[rows], 3, 0.5)
    too_long = hours[rows] - hours[firsts, None] >= _LONGEST_REST
    dead = ((surprise > _SURPRISE) | too_long) & (rows - firsts[:, None] >= 3)
    for run in np.flatnonzero(dead.any(axis=1) & (hours[lasts] > hours[firsts])):
        first, last = firsts[run], lasts[run]
        # Fog and melting snow also hold a thermometer still, but then it moves on without a jump.
        gently = np.ptp(t2m[last : last + 2]) < 1.2 and (last - first) * rarity[run] < _SURPRISE
        yield readings.doubt(Mark.FLAT, first + 1, last, rows[run, first_true(dead[run])], proves_right=bool(gently))


def _indoors(readings: _Readings) -> Iterator[Doubt]:
    """Readings that stay at one room temperature while the day outside moves on."""
    t2m, miss = readings.t2m, readings.miss
    suspects = np.flatnonzero(_in_room(t2m) & (np.where(readings.guided, np.abs(miss), miss) > _DISAGREES))
    marked = np.zeros(len(t2m), bool)
    for guided, count in ((True, DAY // 2), (False, DAY)):
        at = suspects[(readings.guided[suspects] == guided) & (suspects >= count)]
        still = range_of_last(t2m, count, at) <= _ROOM_RANGE
        marked[at] = still & (range_of_last(readings.expected, count, at) > 2 * _ROOM_RANGE)
    last = -1
    for noticed in np.flatnonzero(marked).tolist():
        if noticed > last:
            away = np.abs(t2m - t2m[noticed + 1 - DAY // 2 : noticed + 1].mean()) > _ROOM_RANGE
            first = noticed + 1 - first_true(away[noticed::-1][: noticed - last])
            last = noticed + first_true(away[noticed:]) - 1
            gently = np.ptp(t2m[last : last + 2]) < _ROOM_RANGE and last - first < 2 * DAY
            yield readings.doubt(Mark.INDOORS, first, last, noticed, proves_right=bool(gently))


def _in_room(t2m: Floats) -> Mask:
    return (t2m >= _ROOM[0]) & (t2m <= _ROOM[1])


def _clock_evidence(readings: _Readings, history: History, witnesses: Witnesses, solar_offset: int) -> Floats:
    """How much better each reading fits another time of day than its own: (clock errors, readings) in °C."""
    # A climate that is warmest at night was itself learned from a wrong clock.
    afternoon = np.cos(2 * np.pi * (history.hours % DAY + solar_offset - 15) / DAY)
    climate = np.where(mean_of_last(witnesses.climate * afternoon, DAY) > 0, witnesses.climate, np.nan)

    def misfit(hours_fast: int) -> Floats:
        then = np.maximum(readings.hours - history.start - hours_fast, 0)
        miss = readings.t2m - np.where(readings.guided, witnesses.guidance[then], climate[then])
        level = mean_of_last(np.where(np.abs(miss) < _LARGEST_FRONT, miss, np.nan), DAY)
        return np.asarray(np.abs(miss - level))

    as_stamped, evidence = misfit(0), []
    for hours_fast, (guided, unguided) in _CLOCK_ERRORS.items():
        if unguided or readings.guided.any():
            shifted = misfit(hours_fast)
            better = np.clip(
                np.where(shifted < _DISAGREES, as_stamped - shifted, np.fmin(as_stamped - shifted, 0)), -3, 3
            )
            evidence.append(np.nan_to_num(better) * np.where(readings.guided, guided, unguided))
    return np.array(evidence)


def _wrong_clock(readings: _Readings, evidence: Floats) -> Iterator[Doubt]:
    """Spells in which the evidence keeps adding up. The readings since it last grew count again once it shrinks."""
    start = 0
    while start < len(evidence):
        total = np.cumsum(np.append(0, evidence[start:] - 0.5))
        gathered = total - np.minimum.accumulate(total)
        noticed = start + first_true(gathered > _CLOCK_WRONG) - 1
        if noticed == len(evidence):
            return
        first = start + int(np.flatnonzero(gathered[: noticed - start + 1] == 0)[-1])
        since = np.cumsum(evidence[noticed:] - 0.1)
        start = noticed + first_true(np.maximum.accumulate(since) - since > _CLOCK_RIGHT)
        last = start - 1 if start == len(evidence) else noticed + int(since[: start - noticed].argmax())
        # A front can turn one day upside down, but then the evidence stops as soon as it has been noticed.
        if last - noticed >= _CLOCK_CONFIRMED:
            yield readings.doubt(Mark.CLOCK, first, last, noticed)
        yield readings.doubt(Mark.CLOCK, first, start - 1, noticed, proves_right=True)
