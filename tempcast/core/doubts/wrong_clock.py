"""Readings that keep fitting another time of day better than their own."""

from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, Hour
from tempcast.core.doubts.doubt import Doubt, Mark
from tempcast.core.doubts.readings import DISAGREES, LARGEST_FRONT, Readings
from tempcast.core.doubts.trailing import first_true, mean_of_last
from tempcast.core.doubts.witnesses import Witnesses

# For a clock that is this many hours fast, what the evidence counts for with guidance and without.
_WEIGHTS = frozendict({12: (0.9, 0.45), 6: (0.7, 0), 18: (0.7, 0)})
_MOST_EVIDENCE = 3  # °C from one reading
_WRONG, _RIGHT = 20, 4  # the sum of evidence that starts a doubt, and that ends one
_CONFIRMING_READINGS = 8


def wrong_clock(readings: Readings, witnesses: Witnesses, solar_offset: int, faulty: set[Hour]) -> Iterator[Doubt]:
    """The recovery from an hour that is known to be `faulty` also ends whatever that fault made of the clock."""
    # A climate that is warmest at night was itself learned from a wrong clock.
    solar_hour = (witnesses.start + np.arange(len(witnesses.climate)) + solar_offset) % DAY
    warm_by_day = mean_of_last(witnesses.climate * np.cos(2 * np.pi * (solar_hour - 15) / DAY), DAY) > 0
    climate = np.where(warm_by_day, witnesses.climate, np.nan)

    def misfit(hours_fast: int) -> Floats:
        then = np.maximum(readings.hours - witnesses.start - hours_fast, 0)
        miss = readings.t2m - np.where(readings.guided, witnesses.guidance[then], climate[then])
        return np.asarray(np.abs(miss - mean_of_last(np.where(np.abs(miss) < LARGEST_FRONT, miss, np.nan), DAY)))

    as_stamped, recovers = misfit(0), np.append(False, np.isin(readings.hours[:-1], list(faulty)))
    for hours_fast, weights in _WEIGHTS.items():
        if (weight := np.where(readings.guided, *weights)).any():
            shifted = misfit(hours_fast)
            better = np.clip(as_stamped - shifted, -_MOST_EVIDENCE, _MOST_EVIDENCE * (shifted < DISAGREES))
            yield from _spells(readings, np.where(recovers, -_WRONG, weight * np.nan_to_num(better)))


def _spells(readings: Readings, evidence: Floats) -> Iterator[Doubt]:
    """A cumulative sum test. Some evidence is let leak away each hour, so that chance fits never add up."""
    end = 0
    while end < len(evidence):
        total = np.cumsum(np.append(0, evidence[end:] - 0.5))
        gathered = total - np.minimum.accumulate(total)
        noticed = end + first_true(gathered > _WRONG) - 1
        if noticed == len(evidence):
            return
        first = end + int(np.flatnonzero(gathered[: noticed - end + 1] == 0)[-1])
        since = np.cumsum(evidence[noticed:] - 0.1)
        end = noticed + first_true(np.maximum.accumulate(since) - since > _RIGHT)
        yield readings.doubt(Mark.CLOCK, first, end - 1, noticed, proves_right=True)
        # A front can turn one day upside down, but then the evidence stops soon after it was noticed.
        peak = int(since[: end - noticed].argmax())
        if end < len(evidence) and peak >= _CONFIRMING_READINGS:
            yield readings.doubt(Mark.CLOCK, first, noticed + peak, noticed)
