"""Dates and times of day as they are written, to seconds on the file's own clock."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Mask
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST
from tempcast.sources.table import names
from tempcast.sources.table.questions import Question
from tempcast.sources.table.text import fold

SECONDS_A_DAY = DAY * HOUR

_ZONE = r"(?P<zone>(?:z|utc|gmt)?(?: ?(?P<sign>[+-])(?P<east>\d\d?):?(?P<more>\d\d)?)?)"
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)[:h时時](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    rf" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?(?![a-z]))? ?{_ZONE}"
    r"(?: ?(?P<name>[a-z]{1,3}t|utc|me?s?z|uhr)\b)?(?![\d/.-])"
)
_ISO = re.compile(r"0000-00-00[T ]00:00(?::00(?:\.0+)?)?(Z|[+-]00:?00)?")
_COMPACT = re.compile(r"^((?:19|20)\d\d[01]\d[0-3]\d)[t: _]?([0-2]\d):?(\d\d)?(\d\d)?(?:\.0)?(?=$| ?[zu+-])")
_DATE = re.compile(
    r"^\s*(\d{5}|\d{8,19})([.,]\d+)?\s*$|\d[-/.年] ?\d\d?[-/.月] ?\d"
    r"|\d.{0,3}[^\W\d]{3,}.{1,2}\d\d|\d[a-z]{0,2},? +\d{4}"
)
_STARTS_AS_DATE = re.compile(
    r"(?i)((mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*\W+)*\d"
)
DATED = re.compile(  # a date, a time of day, a year or a count of seconds, anywhere in a text
    r"\d[-/.]\d\d?[-/.]\d|\d[-/ ][^\W\d]{3,9}[-/ ]\d|\d:\d\d|(?<![\d.])((19|20)\d\d|\d{5,19})(?!\d)"
)
_COUNT = re.compile(r"[0-9]{9,19}(\.[0-9]+)?|[0-9]{5}([.,][0-9]+)?")  # of seconds, or of a spreadsheet's days
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|t)\b|\bat\b")
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)

_PLAIN_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d")
_ORDERED_FORMATS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_PROBES = 100
_DAYS_BEFORE_1970 = 25569  # in a spreadsheet's count
_ABSURD_SPAN = 50  # times longer than by another order: days were taken for years


@dataclass(frozen=True)
class Stamps:
    """Arrays are NaN where a cell cannot be read."""

    texts: pd.Series[str]
    seconds: Floats  # since 1970 by the wall clock, or in UTC where `zoned`
    zoned: Mask
    timed: bool  # any has a time of day
    order: str | None = None  # of day, month and year, where the cells leave room for another


def parse_stamps(cells: pd.Series[str], order: str | None) -> Stamps:
    """`order` decides only between readings of the dates that fit equally many rows."""
    stamps = _from_times(cells) if cells.dtype.kind == "M" else _from_counts(cells) or _from_texts(cells, order)
    in_range = (stamps.seconds >= EARLIEST * HOUR) & (stamps.seconds < LATEST * HOUR)
    return replace(stamps, seconds=np.where(in_range, stamps.seconds.round(), np.nan))


def _from_times(cells: pd.Series[str]) -> Stamps:
    times = pd.DatetimeIndex(cells)
    return Stamps(cells, _seconds(times), np.full(len(cells), times.tz is not None), timed=True)


def _from_texts(cells: pd.Series[str], order: str | None) -> Stamps:
    texts = cells.to_numpy(object, na_value="")
    seconds, zoned = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    # Rows come in a few shapes, so the common ISO ones are found without looking at each.
    shape, shapes = pd.factorize(np.array("\0".join(texts).translate(_DIGITS_TO_ZERO).split("\0"), object))
    matches = [_ISO.fullmatch(text) for text in shapes]
    if len(shape) == len(texts) and (iso := np.array([bool(match) for match in matches])[shape]).any():
        seconds[iso] = _seconds(pd.to_datetime(texts[iso], format="ISO8601", utc=True, errors="coerce"))
        zoned = np.array([bool(match and match[1]) for match in matches])[shape]
    timed, used = bool(np.isfinite(seconds).any()), None
    if (rest := np.isnan(seconds)).any():
        which, distinct = pd.factorize(texts[rest])
        other = _parse_any(pd.Series([fold(text) for text in distinct], dtype=str), order)
        seconds[rest], zoned[rest] = other.seconds[which], other.zoned[which]
        timed, used = timed or other.timed, other.order
    return Stamps(cells, seconds, zoned, timed, used)


def is_iso(cell: str) -> bool:
    return _ISO.fullmatch(cell.translate(_DIGITS_TO_ZERO)) is not None


def starts_as_date(cell: str) -> bool:
    return bool(_STARTS_AS_DATE.match(cell) and DATED.search(cell))


def is_date(cell: str) -> bool:
    """Whether a cell looks like a date, with or without a time of day."""
    return _DATE.search(_date_and_clock(fold(cell))[0]) is not None


def is_stamp(cell: str) -> bool:
    """Whether a cell looks like a date with a time of day."""
    return is_date(cell) and bool(
        _date_and_clock(fold(cell))[1] or (_COUNT.fullmatch(cell.strip()) and len(cell.strip()) > 5)
    )


def _seconds(times: pd.DatetimeIndex) -> Floats:
    seconds: Floats = times.to_numpy(f"datetime64[{times.unit}]").view(np.int64) / _TICKS_A_SECOND[times.unit]
    seconds[times.isna()] = np.nan
    return seconds


def _parse_any(cells: pd.Series[str], order: str | None) -> Stamps:
    pairs = [_date_and_clock(text) for text in cells.tolist()]
    day_of, dates = pd.factorize(np.array([date for date, _ in pairs], object))
    clock_of, clocks = pd.factorize(np.array([clock for _, clock in pairs], object))
    days, used = _parse_dates(list(dates), order)
    times, zoned = np.array([_parse_clock(clock) for clock in clocks]).T
    seconds, zoned = days[day_of] + times[clock_of], zoned[clock_of] > 0
    timed = bool((np.isfinite(seconds) & (clocks != "")[clock_of]).any())
    return Stamps(cells, seconds, zoned, timed, used)


def _from_counts(cells: pd.Series[str]) -> Stamps | None:
    """Times as a spreadsheet's count of days, or as Unix time from seconds to nanoseconds."""
    probes = [cell.strip() for cell in cells.iloc[:: 1 + len(cells) // _PROBES].dropna()]
    if 2 * sum(bool(_COUNT.fullmatch(cell) and not _COMPACT.match(cell)) for cell in probes) <= len(probes):
        return None
    count = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(float)
    known = count[~np.isnan(count)]
    usual = np.median(known)
    if 20_000 < usual < 80_000:
        seconds = np.where(count > 20_000, count - _DAYS_BEFORE_1970, np.nan) * SECONDS_A_DAY
        return Stamps(cells, seconds, np.zeros(len(cells), bool), bool((known % 1).any()))
    for per_second in _TICKS_A_SECOND.values():
        if 3e8 < usual / per_second < 4e9:
            return Stamps(cells, np.where(count > 0, count, np.nan) / per_second, np.ones(len(cells), bool), True)
    return None


def _date_and_clock(text: str) -> tuple[str, str]:
    text = _COMPACT.sub(lambda match: f"{match[1]} {match[2]}:{match[3] or '00'}:{match[4] or '00'}", text)
    if not text.isascii():
        text = re.sub(r"(?<=\d)[时時](?!\d)", ":00", text)
    clock = _CLOCK.search(text)
    return (f"{text[: clock.start()]} {text[clock.end() :]}", clock[0]) if clock else (text, "")


def _parse_clock(text: str) -> tuple[float, bool]:
    """Seconds after midnight, in UTC if the text has a zone, and whether it has. 24:00 ends the day."""
    if not (clock := _CLOCK.match(text)):
        return 0, False
    if not clock["zone"] and clock["name"] in names.ZONES:
        return _parse_clock(text.replace(clock["name"], names.ZONES[clock["name"]]))
    hour, minute, second = int(clock["hour"]), int(clock["minute"]), float((clock["second"] or "0").replace(",", "."))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    time = timedelta(hours=hour, minutes=minute, seconds=second)
    offset = timedelta(hours=int(clock["east"] or 0), minutes=int(clock["more"] or 0))
    if minute > 59 or second > 60 or time >= timedelta(hours=25) or offset > timedelta(hours=14):
        return np.nan, False
    return (time + offset if clock["sign"] == "-" else time - offset).total_seconds(), bool(clock["zone"])


def _parse_dates(written: list[str], order: str | None) -> tuple[Floats, str | None]:
    dates = np.array([" ".join(re.findall(r"\d+|[a-z]+", _WEEKDAY.sub(" ", text))) for text in written], object)
    plain = _first_fit(dates, _PLAIN_FORMATS)
    counted = np.array([re.fullmatch(r"[2-7][0-9]{4}", date) is not None for date in dates], bool)
    plain[counted] = (dates[counted].astype(float) - _DAYS_BEFORE_1970) * SECONDS_A_DAY
    open_ = np.isnan(plain)
    readings = {name: _first_fit(dates[open_], formats) for name, formats in _ORDERED_FORMATS.items()}
    most = max(np.isfinite(days).sum() for days in readings.values())
    if not most:
        return plain, None
    readings = {name: days for name, days in readings.items() if np.isfinite(days).sum() == most}
    if order not in readings:
        spans = {name: np.nanmax(days) - np.nanmin(days) + SECONDS_A_DAY for name, days in readings.items()}
        order, *rivals = [name for name, span in spans.items() if span < _ABSURD_SPAN * min(spans.values())]
        if any(not np.array_equal(readings[order], readings[rival], equal_nan=True) for rival in rivals):
            raise _either_way(np.array(written)[open_], {name: readings[name] for name in (order, *rivals)})
        if rivals:  # such as 05/05, which teaches nothing about the next file
            plain[open_] = readings[order]
            return plain, None
    plain[open_] = readings[order]
    return plain, order


def _first_fit(dates: NDArray[np.object_], formats: tuple[str, ...]) -> Floats:
    seconds = np.full(len(dates), np.nan)
    for format in formats:
        # Without the check of length, 202411 would pass for the first of January.
        todo = np.isnan(seconds) & np.array([format != "%Y%m%d" or len(date) == 8 for date in dates], bool)
        seconds[todo] = _seconds(pd.to_datetime(dates[todo], format=format, errors="coerce"))
    return seconds


def _either_way(written: NDArray[np.str_], readings: dict[str, Floats]) -> Question:
    row = int(np.nanargmax(np.ptp(list(readings.values()), axis=0)))
    options = (f"--dates {name} ({pd.Timestamp(days[row], unit='s'):%d %B %Y})" for name, days in readings.items())
    # A logger's rows lie close together, so the reading with the shortest span is the likeliest.
    choices = sorted(readings, key=lambda name: np.nanmax(readings[name]) - np.nanmin(readings[name]))
    return Question(
        f"day and month could swap in {written[row].strip()}. Say which with {' or '.join(options)}.",
        *(Answers(dates=name) for name in choices),
    )
