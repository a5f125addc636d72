"""Somebody else's forecasts, which are scored and never used as an input."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.errors import UsageError
from tempcast.core.forecast import DEFAULT_MODEL, QUANTILE_NAMES, REFERENCES
from tempcast.core.guidance import Guidance
from tempcast.core.site import check_name

COLUMNS = ("t2m", *QUANTILE_NAMES)


@dataclass(frozen=True)
class RivalForecasts:
    """Rows in any order. Each has a temperature; its quantiles may be NaN."""

    known_at: Ints  # (rows,) instants
    valid: Ints  # (rows,) hours
    values: Floats  # (rows, COLUMNS)

    @classmethod
    def of_weather_model(cls, guidance: Guidance, model: str) -> Self:
        own = np.array([name == model for name in guidance.models], bool)[guidance.model]
        values = np.full((own.sum(), len(COLUMNS)), np.nan)
        values[:, 0] = guidance.values[own, 0]
        return cls(guidance.known_at[own], guidance.valid[own], values)

    def __len__(self) -> int:
        return len(self.valid)

    def newest(self, valid: Ints, cutoff: Ints) -> Floats:
        """For hours (cases, leads), the newest row that was known by each case's cut-off, or NaN."""
        if not len(self):
            return np.full((*valid.shape, len(COLUMNS)), np.nan)
        # No two instants from 1900 to 2200 are 2**34 seconds apart, so one integer sorts by hour and then by instant.
        keys = self.valid * 2**34 + self.known_at
        order = np.argsort(keys)
        rows = order[np.searchsorted(keys[order], valid * 2**34 + cutoff[:, None], side="right") - 1]
        found = (self.valid[rows] == valid) & (self.known_at[rows] <= cutoff[:, None])
        return np.where(found[:, :, None], self.values[rows], np.nan)


def check_rival(name: str | None, *, guidance: bool) -> None:
    """Check what was typed for --rival, if anything."""
    if name is None:
        return
    if guidance:
        raise UsageError("Give either --rival, for forecasts that are only scored, or --guidance, for an input.")
    check_name(name, "rival's name")
    if name.lower() in (DEFAULT_MODEL, *REFERENCES):
        raise UsageError(f"{name} is one of tempcast's own models. Give the rival another name.")
