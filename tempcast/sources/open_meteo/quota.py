"""The free tier's limits, and a ledger that keeps every process using the store inside them."""

import logging
import time
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.plugin.source import SharedMemos
from tempcast.sources.http import LimitReached
from tempcast.sources.spans import Span

_TOPIC = "open-meteo quota"
_CLOCK_SLACK = 2  # seconds by which the service's clock may lag ours

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limit:
    """Weighted calls allowed in each UTC minute, hour, day or month."""

    period: str
    unit: Literal["m", "h", "D", "M"]
    calls: int

    def reset(self, now: Instant) -> Instant:
        following = np.datetime64(now, "s").astype(f"datetime64[{self.unit}]") + np.timedelta64(1, self.unit)
        return int(following.astype("datetime64[s]").astype(np.int64))

    def used(self, ledger: dict[str, Any], now: Instant) -> float:
        reset, calls = ledger.get(self.period, (0, 0))
        return calls if reset == self.reset(now) else 0


MINUTELY = Limit("minute", "m", 600)
HOURLY = Limit("hour", "h", 5_000)
DAILY = Limit("day", "D", 10_000)
MONTHLY = Limit("month", "M", 300_000)
_LIMITS = (MONTHLY, DAILY, HOURLY, MINUTELY)


def weight(series: int, span: Span) -> float:
    """What the service charges for so many variables times models."""
    days = span[1] // DAY - span[0] // DAY + 1
    return max(1, series / 10 * max(1, days / 14))


def left(shared: SharedMemos, limit: Limit) -> float:
    with shared(_TOPIC) as ledger:
        return limit.calls - limit.used(ledger, clock.now())


def spend(shared: SharedMemos, calls: float, patience: int) -> None:
    """Book calls before they are made. Wait for the next minute if need be, and longer only with patience."""
    now = clock.now()
    while limit := _book(shared, calls, now):
        if limit is not MINUTELY and limit.reset(now) - now > patience:
            raise LimitReached(
                f"Open-Meteo's free limit of {limit.calls:,} calls per {limit.period} is used up. "
                f"Try again after {clock.iso(limit.reset(now) // HOUR)}, or set a paid open_meteo_key."
            )
        now = wait_out(limit, now)


def wait_out(limit: Limit, now: Instant) -> Instant:
    seconds = limit.reset(now) - now + _CLOCK_SLACK
    log.info("Waiting %d s for Open-Meteo's limit of %s calls per %s.", seconds, f"{limit.calls:,}", limit.period)
    time.sleep(seconds)
    return max(clock.now(), limit.reset(now))


def _book(shared: SharedMemos, calls: float, now: Instant) -> Limit | None:
    """Enter the calls in the ledger, or return the limit that leaves no room for them."""
    with shared(_TOPIC) as ledger:
        totals = {limit: limit.used(ledger, now) + calls for limit in _LIMITS}
        full = next((limit for limit, total in totals.items() if total > limit.calls), None)
        if not full:
            ledger.update({limit.period: (limit.reset(now), total) for limit, total in totals.items()})
    return full
