"""What happened, as forecasts are held against it."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property

import numpy as np
lazy import pandas as pd

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import to_datetime64
from tempcast.core.history import History


@dataclass(frozen=True)
class Truth:
    """A history with the site's calendar. Its final and its provisional hours are scored apart."""

    history: History
    clock: tzinfo
    provisional: bool = False  # which of the two parts is scored

    @property
    def name(self) -> str:
        return "provisional" if self.provisional else "final"

    @property
    def hours(self) -> Ints:
        """Those that have a temperature in this part."""
        hours = self.history.hours
        return hours[~np.isnan(self.at(hours))]

    def at(self, hours: Ints) -> Floats:
        """This part's temperatures at hours of any shape, and NaN elsewhere."""
        return np.where(self.is_provisional(hours) == self.provisional, self.history.t2m_at(hours), np.nan)

    def is_provisional(self, hours: Ints) -> Mask:
        return np.pad(self.history.provisional, 1).take(hours - self.history.start + 1, mode="clip")

    def calendar(self, hours: Ints) -> dict[str, Ints]:
        """The coordinates `hour` and `month` of hours of any shape. Outside the history they mean nothing."""
        rows = hours - self.history.start
        return {name: values.take(rows, mode="clip") for name, values in self._calendar.items()}

    @cached_property
    def _calendar(self) -> dict[str, Ints]:
        local = pd.DatetimeIndex(to_datetime64(self.history.hours), tz="UTC").tz_convert(self.clock)
        return {"hour": local.hour.to_numpy(), "month": local.month.to_numpy()}
