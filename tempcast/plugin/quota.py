"""A service's free limits, and a ledger that keeps every process using the store inside them."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.plugin.source import LimitReached, Request, Shared, Usage
from tempcast.settings import Settings

Period = Literal["month", "day", "hour", "minute"]  # of the UTC calendar

_UNITS: Mapping[Period, Literal["M", "D", "h", "m"]] = {"month": "M", "day": "D", "hour": "h", "minute": "m"}
_NEVER_SPARE = 0.05  # of each limit
_CLOCK_SLACK = 2  # seconds by which the service's clock may lag ours

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Quota:
    service: str
    limits: Mapping[Period, int]  # weighted calls
    way_out: str = "ask the service for more"
    is_lifted: Callable[[Settings], bool] = lambda settings: False
    kept_for_each_site: float = 0  # calls a day that are never spare

    def left(self, shared: Shared, period: Period) -> float:
        with shared.ledger(self.service) as ledger:
            return self.limits.get(period, math.inf) - _used(ledger, period, clock.now())

    def spend(self, request: Request, calls: float) -> None:
        """Book calls before they are made. Wait for the next minute if need be, and longer only with patience."""
        now = clock.now()
        while not self.is_lifted(request.settings) and (full := self._book(request, calls, now)):
            if full != "minute" and _reset(full, now) - now > request.patience:
                state = "has nothing to spare" if request.spare_only else "is used up"
                raise LimitReached(
                    f"{self.service}'s free limit of {self.limits[full]:,} calls per {full} {state}. "
                    f"Try again after {clock.iso(_reset(full, now) // HOUR)}, or {self.way_out}."
                )
            now = self.wait_out(request, full, now)

    def wait_out(self, request: Request, period: Period, now: Instant) -> Instant:
        seconds = _reset(period, now) - now + _CLOCK_SLACK
        if now + seconds > request.deadline:
            raise LimitReached(f"{self.service}'s free limit of {self.limits[period]:,} calls per {period} is reached.")
        log.info(f"Waiting {seconds} s for {self.service}'s limit of {self.limits[period]:,} calls per {period}.")
        time.sleep(seconds)
        return max(clock.now(), _reset(period, now))

    def _book(self, request: Request, calls: float, now: Instant) -> Period | None:
        """Enter the calls in the ledger, or return the longest period that has no room for them."""
        with request.shared.ledger(self.service) as ledger:
            totals = {period: _used(ledger, period, now) + calls for period in _UNITS if period in self.limits}
            full = next((period for period, total in totals.items() if total > self._allowed(request, period)), None)
            if not full:
                ledger.update({period: Usage(_reset(period, now), total) for period, total in totals.items()})
        return full

    def _allowed(self, request: Request, period: Period) -> float:
        if not request.spare_only:
            return self.limits[period]
        now = clock.now()
        days = math.ceil((_reset(period, now) - now) / (DAY * HOUR)) if period in ("day", "month") else 0
        return self.limits[period] * (1 - _NEVER_SPARE) - days * self.kept_for_each_site * request.shared.site_count()


def _reset(period: Period, now: Instant) -> Instant:
    unit = _UNITS[period]
    following = np.datetime64(now, "s").astype(f"datetime64[{unit}]") + np.timedelta64(1, unit)
    return int(following.astype("datetime64[s]").astype(np.int64))


def _used(ledger: Mapping[str, Usage], period: Period, now: Instant) -> float:
    usage = ledger.get(period)
    return usage.calls if usage and usage.resets_at == _reset(period, now) else 0
