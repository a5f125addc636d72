"""A sensor's readings without their gaps, each beside what it was expected to be."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.doubts.doubt import NEVER, Doubt, Mark
from tempcast.core.doubts.witnesses import Witnesses
from tempcast.core.history import History

DISAGREES = 5.5  # °C from what was expected
LARGEST_FRONT = 15  # °C
ROOM_RANGE = 2.5  # °C that a room's temperature varies by


@dataclass(frozen=True)
class Readings:
    hours: Ints
    t2m: Floats
    expected: Floats
    miss: Floats  # the reading less what was expected
    guided: Mask  # whether the expectation comes from guidance

    @classmethod
    def of(cls, history: History, witnesses: Witnesses) -> Self:
        rows = np.flatnonzero(~np.isnan(history["t2m"]))
        t2m, expected = history["t2m"][rows], witnesses.expected[rows]
        return cls(history.start + rows, t2m, expected, t2m - expected, ~np.isnan(witnesses.guidance[rows]))

    def doubt(self, mark: Mark, first: int, last: int, noticed: int, *, proves_right: bool = False) -> Doubt:
        """From positions among the readings. It is the reading after the last that can prove them right."""
        cleared = int(self.hours[last + 1]) if proves_right and last + 1 < len(self.hours) else NEVER
        return Doubt(mark, int(self.hours[first]), int(self.hours[last]), int(self.hours[noticed]), cleared)


def in_room(t2m: Floats) -> Mask:
    return (t2m >= 17) & (t2m <= 30)
