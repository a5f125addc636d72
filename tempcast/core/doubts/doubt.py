"""An input that is set aside: what it is, why, and from when to when forecasts go without it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tempcast.core.arrays import Floats, Mask
from tempcast.core.clock import LATEST, Hour

NEVER = LATEST
FAHRENHEIT_GAP = 12  # a temperature above -25 °C is at least this much higher in °F


class Mark(StrEnum):
    """What gives a fault away. Disagreement without a mark may be real weather."""

    STEP = "step"
    UNIT = "unit"
    FLAT = "flat"
    INDOORS = "indoors"
    CLOCK = "clock"
    OUTLIER = "outlier"


@dataclass(frozen=True)
class Doubt:
    """Forecasts issued from the hour `noticed` until before the hour `cleared` go without these values."""

    mark: Mark
    first: Hour  # of the readings, or the first hour in which such guidance arrived
    last: Hour
    noticed: Hour
    cleared: Hour = NEVER  # when the values proved right
    model: str | None = None  # None for readings

    def holds_at(self, hour: Hour) -> bool:
        return self.noticed <= hour < self.cleared


def from_fahrenheit(values: Floats) -> Floats:
    return (values - 32) / 1.8


def looks_fahrenheit(values: Floats, expected: Floats) -> Mask:
    """Where a value is far above what was expected, but close to it when read as °F."""
    miss = values - expected
    return (miss > FAHRENHEIT_GAP) & (np.abs(from_fahrenheit(values) - expected) < np.minimum(miss / 4, 8))
