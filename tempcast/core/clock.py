"""Time. Inside tempcast an hour is a count of UTC hours since 1970, and an instant a count of seconds."""

import logging
import re
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Ints
from tempcast.core.errors import UsageError

Hour = int
Instant = int
When = str | date  # a time as a user gives it

HOUR = 3600  # seconds
DAY = 24  # hours
YEAR = 8766  # hours, on average
EARLIEST: Hour = -613_608  # 1900-01-01
LATEST: Hour = 2_016_144  # 2200-01-01

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d{1,2})(?::?([0-5]\d))?", re.IGNORECASE)

log = logging.getLogger(__name__)


def now() -> Instant:
    return int(time.time())


def current_hour() -> Hour:
    return now() // HOUR


def parse_zone(name: str) -> tzinfo:
    """An IANA name in any letter case, or a fixed offset such as -05:00."""
    name = name.strip()
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) <= 14:
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        for known in available_timezones():
            if known.lower() == name.lower():
                return ZoneInfo(known)
    raise UsageError(f"{name!r} is not a time zone. Give a name such as Europe/Berlin or an offset such as -05:00.")


def parse_hour(typed: When, zone: tzinfo) -> Hour:
    """The UTC hour at or before a typed time. A time without a zone is on the given clock."""
    try:
        moment = typed if isinstance(typed, datetime) else datetime.fromisoformat(str(typed).strip().upper())
    except ValueError:
        raise UsageError(f"{typed!r} is not a time. Write it as 2024-08-25 or 2024-08-25T06:00.") from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    hour, rest = divmod(moment - _EPOCH, timedelta(hours=1))
    if not EARLIEST <= hour < LATEST:
        raise UsageError(f"{typed} is outside the years 1900 to 2199.")
    if rest:
        log.info("%s falls between UTC hours; using %s.", typed, iso(hour))
    return hour


def parse_last_hour(typed: When, zone: tzinfo) -> Hour:
    """The end of a period, where a date alone includes its whole day."""
    return parse_hour(re.sub(r"^\d{4}-\d\d-\d\d$", r"\g<0>T23:00", str(typed).strip()), zone)


def parse_period(start: When | None, end: When | None, zone: tzinfo) -> tuple[Hour, Hour]:
    """The first and the last hour of --from and --to. An end that was not given is open."""
    first = EARLIEST if start is None else parse_hour(start, zone)
    last = LATEST if end is None else parse_last_hour(end, zone)
    if first > last:
        raise UsageError(f"--from {start} is after --to {end}. Swap them.")
    return first, last


def to_datetime(hour: Hour, zone: tzinfo = UTC) -> datetime:
    return (_EPOCH + timedelta(hours=int(hour))).astimezone(zone)


def iso(hour: Hour) -> str:
    return iso_instant(int(hour) * HOUR)


def iso_instant(instant: Instant) -> str:
    return f"{_EPOCH + timedelta(seconds=int(instant)):%Y-%m-%dT%H:%M:%SZ}"


def to_datetime64(hours: Ints) -> NDArray[np.datetime64]:
    return (np.asarray(hours, np.int64) * HOUR).astype("datetime64[s]")
