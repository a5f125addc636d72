"""Which columns hold a row's time: one for all of it, a date and a time of day, or one for each part."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from tempcast.core.errors import TempcastError
from tempcast.sources.table import preamble
from tempcast.sources.table.labels import Column
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rows import CHOSEN, Rows, listed
from tempcast.sources.table.stamps import Stamps, is_date, is_stamp, parse_stamps

_PROBES = 50
_MIDNIGHT = re.compile(r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$")
_CLOCK = re.compile(r"\s*\d[\d:.,h]* ?[A-Za-z. ]{0,8}([+-][\d:]+)?\s*")
_ZONED = re.compile(r"^1\d{9}(\d{3})*(\.|$)|\dZ$|:\d\d(\.\d+)? ?([+-]\d|UTC|GMT)")


def read_stamps(rows: Rows) -> tuple[Stamps, list[Column]]:
    named = rows.having("time", "date", "hour")
    dates = [column for column in named if _mostly(rows, column, is_date)]
    clocks = [column for column in named if column not in dates and _mostly(rows, column, _CLOCK.fullmatch)]
    chosen = any(column.rank == CHOSEN for column in dates + clocks)
    whole = [
        column
        for column in dates
        if _mostly(rows, column, is_stamp)
        and (column.rank == CHOSEN or not chosen)
        # A spreadsheet gives a midnight to each date that stands beside a column of times.
        and not (clocks and all(map(_MIDNIGHT.search, _probes(rows, column))))
    ]
    if whole:
        return _from_one_column(rows, whole)
    if dates:
        used = [_only(rows, dates, "date")]
        texts, order = rows[used[0]], rows.answers.dates
    else:
        used = [column for role in ("year", "month", "day") for column in rows.having(role)[:1]]
        texts, order = _date_texts(rows, used), "ymd"
    if clocks:
        clock = _only(rows, clocks, "hour")
        # Some tables head both the month and the minute with MM.
        minute = (rows.having("minute") or rows.having("month")[1:])[:1]
        texts = (
            texts.str.replace(_MIDNIGHT, "", regex=True)
            + " "
            + _clock_texts(*(rows[part] for part in (clock, *minute)))
        )
        for half in rows.having("half")[:1]:
            texts = texts + " " + rows[half].fillna("")
        used += [clock, *minute]
    stamps = parse_stamps(texts, order)
    return stamps if dates else replace(stamps, order=None), used


def _probes(rows: Rows, column: Column) -> list[str]:
    cells = rows[column].iloc[np.linspace(0, len(rows) - 1, min(_PROBES, len(rows))).astype(int)]
    return [cell for cell in map(str, cells.dropna()) if re.search(r"\d", cell)]


def _mostly(rows: Rows, column: Column, test: Callable[[str], object]) -> bool:
    probes = _probes(rows, column)
    return 2 * sum(bool(test(cell)) for cell in probes) >= max(1, len(probes))


def _only(rows: Rows, columns: list[Column], role: str) -> Column:
    best = [column for column in columns if column.rank == CHOSEN] or columns
    if len(best) > 1:
        headers = listed([column.header for column in best])
        message = f"several columns could be the {role}: {headers}. Choose with --column {role}=HEADER."
        raise Question(message, *rows.choices(role, best))
    return best[0]


def _from_one_column(rows: Rows, columns: list[Column]) -> tuple[Stamps, list[Column]]:
    """Of several, one that needs no --tz is best, and those of equal merit must agree."""

    def merit(column: Column) -> tuple[bool, bool]:
        in_utc = (preamble.zone_in(column.header) or "").upper() in ("UTC", "GMT")
        return _mostly(rows, column, _ZONED.search), in_utc

    first, *rivals = [column for column in columns if merit(column) == max(map(merit, columns))]
    stamps = parse_stamps(rows[first], rows.answers.dates)
    others = (parse_stamps(rows[rival], stamps.order).seconds for rival in rivals)
    agree = all(np.array_equal(stamps.seconds, seconds, equal_nan=True) for seconds in others)
    return stamps, [first if agree else _only(rows, [first, *rivals], "time")]


def _date_texts(rows: Rows, parts: list[Column]) -> pd.Series[str]:
    """Dates from year, month and day, or from the year and the day of the year."""
    if not {"year", "day"} <= {column.role for column in parts}:
        headers = listed([column.header for column in rows.columns])
        raise TempcastError(f"no column holds a date. Name it with --column time=HEADER. It has: {headers}.")
    year, *rest = (_whole_numbers(rows[column]) for column in parts)
    if len(rest) == 2:
        return year + "-" + rest[0] + "-" + rest[1]
    return pd.to_datetime(year + " " + rest[0], format="%Y %j", errors="coerce").dt.strftime("%Y-%m-%d")


def _clock_texts(clock: pd.Series[str], minute: pd.Series[str] | None = None) -> pd.Series[str]:
    """Times of day as 13:05, from that, 13 and 5, 1305, 1 PM or a spreadsheet's fraction of a day."""
    counts = clock.value_counts()
    written = pd.Series(counts.index, dtype=str)
    split = written.str.extract(r"^\s*(\d+(?:[.,]\d+)?)\s*([A-Za-z]*)\s*$")
    number = pd.to_numeric(split[0].str.replace(",", "."))
    if 2 * counts.to_numpy()[split[0].str.match(r"\d{3}", na=False)].sum() >= counts.sum():
        minutes, minute = number // 100 * 60 + (number % 100).where(number % 100 < 60), None
    elif (number % 1 > 0).any():  # beyond one day, 10.30 could be half past or 18 past
        minutes = (number * 24 * 60).round() if number.max() <= 1 else number * np.nan
    else:
        minutes = number * 60
    spelled = {
        text: text if pd.isna(count) else f"{count // 60:02.0f}:{count % 60:02.0f} {suffix}"
        for text, count, suffix in zip(written, minutes, split[1], strict=True)
    }
    texts = clock.map(spelled).astype(object)
    if minute is None or number.isna().all():
        return texts
    return texts.str[:3] + _whole_numbers(minute).str.zfill(2) + texts.str[5:]


def _whole_numbers(cells: pd.Series[str]) -> pd.Series[str]:
    return cells.map({cell: cell.strip().removesuffix(".0") for cell in cells.dropna().unique()}).astype(object)
