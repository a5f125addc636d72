"""Quality control. Flags are worked out whenever a series is read, so the store keeps every value as it came."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from tempcast.core.arrays import Ints
from tempcast.core.history import History

# No flag depends on a value further away than this, so a part of a series is judged as the whole would be.
REACH = 96

_LOWEST = np.array([-90, -100, 300, -115, -115, 0])
_HIGHEST = np.array([60, 40, 1100, 115, 115, 400])


class Flag(IntEnum):
    GOOD = 0
    IMPOSSIBLE = 1
    SPIKE = 2
    STUCK = 3


def flags(history: History, foresight: int = REACH) -> Ints:
    """A Flag for each value, judged from the past and at most `foresight` later hours."""
    impossible = (history.values < _LOWEST) | (history.values > _HIGHEST)
    return np.where(impossible, Flag.IMPOSSIBLE, Flag.GOOD)


def screened(history: History, foresight: int = REACH) -> History:
    """The series with its flagged values left out."""
    return replace(history, values=np.where(flags(history, foresight) == Flag.GOOD, history.values, np.nan))
