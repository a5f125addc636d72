"""What happened, as forecasts are held against it."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, HOUR, Hour, to_datetime
from tempcast.core.history import History


@dataclass(frozen=True)
class Truth:
    """A history with the site's calendar. Its final and its provisional hours are scored apart."""

    history: History
    clock: tzinfo
    provisional: bool = False  # which of the two parts is scored

    def at(self, hours: Ints) -> Floats:
        """This part's temperatures at hours of any shape, and NaN elsewhere."""
        return np.where(self.is_provisional(hours) == self.provisional, self.history.t2m_at(hours), np.nan)

    def is_provisional(self, hours: Ints) -> Mask:
        padded: Mask = np.concatenate([[False], self.history.provisional, [False]])
        return padded.take(hours - self.history.start + 1, mode="clip")

    def calendar(self, hours: Ints) -> dict[str, Ints]:
        """The coordinates `hour` and `month` of hours of any shape. Outside the history they mean nothing."""
        local = self._on_clock.take(hours - self.history.start, mode="clip")
        return {
            "hour": local % DAY,
            "month": local.astype("datetime64[h]").astype("datetime64[M]").astype(int) % 12 + 1,
        }

    @cached_property
    def _on_clock(self) -> Ints:
        return on_clock(self.history.hours, self.clock)


def on_clock(hours: Ints, clock: tzinfo) -> Ints:
    """UTC hours as a clock shows them, still counted from 1970. A half hour is dropped."""

    def offset(hour: Hour) -> int:
        ahead = to_datetime(hour, clock).utcoffset()
        return int(ahead.total_seconds() // HOUR) if ahead else 0

    # Only on the days when the clock changes is each hour looked up.
    days, day = np.unique(hours // DAY, return_inverse=True)
    ends = np.array([(offset(each * DAY), offset(each * DAY + DAY - 1)) for each in days.tolist()], int).reshape(-1, 2)
    offsets, changing = ends[day, 0], ends[day, 0] != ends[day, 1]
    offsets[changing] = [offset(hour) for hour in hours[changing].tolist()]
    local: Ints = hours + offsets
    return local
