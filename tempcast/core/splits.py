"""Cases with their outcomes, and the blocks of time that keep training, validation and calibration apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.cases import Cases
from tempcast.core.clock import DAY

# Neither divides a year, so over the years the blocks visit every season.
_HOLDOUT_CYCLE = 50 * DAY
_FOLD_BLOCK = 20 * DAY


@dataclass(frozen=True)
class Examples:
    cases: Cases
    outcomes: Floats  # (cases, horizon) °C. NaN where nothing was observed: mask it, never fill it.

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(self.cases[rows], self.outcomes[rows])


@dataclass(frozen=True)
class Split:
    train: Examples
    validation: Examples  # for stopping early; empty for a model that sets `needs.folds`
    rehearsal: bool = False  # this fit only serves to collect errors, so a model may spend less time on it


@dataclass(frozen=True)
class Fold:
    """Which issue times serve what. No outcome hour belongs to two of them."""

    train: Mask
    validation: Mask
    calibration: Mask

    def split(self, examples: Examples) -> Split:
        return Split(examples[self.train], examples[self.validation])


def holdout_cycle(issued: Ints) -> int:
    """Hours from one calibration block to the next. While this stays the same, so do the blocks."""
    return min(_HOLDOUT_CYCLE, int(np.ptp(issued)) + 1)


def holdout(issued: Ints, horizon: int) -> Fold:
    """Set aside an eighth of the time for calibration and a sixteenth for validation.

    Blocks are tied to the calendar, so that an update never trains on what an earlier version calibrated on.
    """
    cycle = holdout_cycle(issued)
    phase = (issued - (0 if cycle == _HOLDOUT_CYCLE else issued.min())) % cycle
    calibration = phase < cycle // 8
    validation_start = cycle // 8 + horizon
    validation = (phase >= validation_start) & (phase < validation_start + cycle // 16)
    return Fold(_clear_of(calibration | validation, issued, horizon), validation, calibration)


def cross_folds(issued: Ints, horizon: int, count: int) -> list[Fold]:
    """Folds whose calibration blocks together cover every issue time once."""
    block = np.clip(-(-len(issued) // count), 1, _FOLD_BLOCK)
    number = np.arange(len(issued)) // block % count
    nothing = np.zeros(len(issued), bool)
    return [Fold(_clear_of(number == fold, issued, horizon), nothing, number == fold) for fold in range(count)]


def _clear_of(held_out: Mask, issued: Ints, horizon: int) -> Mask:
    """The issue times whose outcomes overlap with none of the held-out ones."""
    taken = issued[held_out]
    clear: Mask = np.searchsorted(taken, issued - horizon, "right") == np.searchsorted(taken, issued + horizon, "left")
    return clear
