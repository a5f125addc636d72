"""What happened, as forecasts are held against it."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Self

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import to_datetime64
from tempcast.core.history import History


@dataclass(frozen=True)
class Truth:
    """A history with the site's calendar. Its final and its provisional hours are scored apart."""

    history: History
    hour_of_day: Ints  # on the site's clock, for each hour of the history
    month: Ints
    provisional: bool = False  # which of the two parts is scored

    @classmethod
    def of(cls, history: History, clock: tzinfo) -> Self:
        local = pd.DatetimeIndex(to_datetime64(history.hours), tz="UTC").tz_convert(clock)
        return cls(history, local.hour.to_numpy(), local.month.to_numpy())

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
        return {"hour": self.hour_of_day.take(rows, mode="clip"), "month": self.month.take(rows, mode="clip")}
