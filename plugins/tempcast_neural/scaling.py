"""Bringing each channel to the size that a network learns best from."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats

_CONSTANT = 1e-4  # a channel that varies less is left at its own size


@dataclass(frozen=True)
class Scaling:
    """x' = (x − centre) / spread, with the training mean in the gaps."""

    centre: Floats
    spread: Floats
    mean: Floats

    @classmethod
    def of(cls, arrays: Mapping[str, Floats], prefix: str = "") -> Self:
        return cls(*(arrays[prefix + field.name] for field in fields(cls)))

    def arrays(self, prefix: str = "") -> dict[str, Floats]:
        return {prefix + name: array for name, array in vars(self).items()}

    def __call__(self, values: Floats) -> Floats:
        scaled: Floats = (np.where(np.isnan(values), self.mean, values) - self.centre) / self.spread
        return scaled


def standard(values: Floats) -> Scaling:
    """To mean 0 and deviation 1, from (cases, channels)."""
    mean, deviation = np.nanmean(values, axis=0, dtype=float), np.nanstd(values, axis=0, dtype=float)
    return Scaling(mean, np.where(deviation > _CONSTANT, deviation, 1), mean)


def min_max(values: Floats) -> Scaling:
    """To [-1, 1], from (cases, channels)."""
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    spread = np.where(high - low > _CONSTANT, (high - low) / 2, 1)
    return Scaling((low + high) / 2, spread, np.nanmean(values, axis=0, dtype=float))
