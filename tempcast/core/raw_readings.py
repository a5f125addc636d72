"""Readings at the instants when they were taken, before they are made hourly."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.history import VARIABLES


@dataclass(frozen=True)
class RawReadings:
    """Oldest first, one row for each instant. `tp` is the rain since the reading before."""

    instants: Ints
    values: Floats  # (readings, variables), NaN where missing

    @classmethod
    def of(cls, instants: Ints, columns: Mapping[str, Floats]) -> Self:
        """From readings in any order, and any of the variables. Of two values at one instant the later counts."""
        distinct, rows = np.unique(np.asarray(instants, np.int64), return_inverse=True)
        values = np.full((len(distinct), len(VARIABLES)), np.nan)
        for variable, column in columns.items():
            known = ~np.isnan(column)
            values[rows[known], VARIABLES.index(variable)] = np.asarray(column)[known]
        return cls(distinct, values).where(~np.isnan(values).all(axis=1))

    def __len__(self) -> int:
        return len(self.instants)

    def __getitem__(self, variable: str) -> Floats:
        return self.values[:, VARIABLES.index(variable)]

    def where(self, keep: Mask) -> Self:
        return type(self)(self.instants[keep], self.values[keep])
