"""The roles that a column's values show, where its name is unknown or misleads."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tempcast.sources.table import names
from tempcast.sources.table.labels import Column
from tempcast.sources.table.layout import Table
from tempcast.sources.table.numbers import COMPASS
from tempcast.sources.table.stamps import is_date, is_stamp

_CLOCK = re.compile(r"\d\d?:\d\d.*")
_HOUR = re.compile(r"[01]?\d|2[0-4]|([01]?\d|2[0-4])[0-5]\d")  # 13, or 1300
_HALF_OF_DAY = re.compile(r"[ap]\.?m\.?", re.IGNORECASE)
_TEMPERATURE = re.compile(r"[-+−]?0*\d{1,3}([.,]\d+)? ?(°?[CF])?")


def by_contents(table: Table) -> list[Column]:
    columns = list(table.columns)

    def give(role: str, chosen: Iterable[Column]) -> None:
        for column in chosen:
            columns[column.position] = replace(column, role=role)

    def having(*roles: str | None) -> list[Column]:
        return [column for column in columns if column.role in roles]

    give("time", _dates(table))
    give("direction", _holding(table, having("wind"), lambda cell: cell.lower().replace(".", "") in COMPASS))
    give("half", _holding(table, having(None), _HALF_OF_DAY.fullmatch))
    if not (having("hour") or _holding(table, having("time"), _has_time_of_day)):
        give("hour", _times_of_day(table, having("time", "day"), having(None))[:1])
    if not having("t2m"):
        # Rows without a header, or with the state of an entity, hold a temperature if they hold only one number.
        bare = having(None) if not table.names else [column for column in having(None) if column.words == names.STATE]
        give("t2m", bare if len(bare) == 1 else [])
    return columns


def could_be_temperatures(table: Table, columns: Sequence[Column]) -> list[Column]:
    return _holding(table, columns, _TEMPERATURE.fullmatch)


def _holding(table: Table, columns: Sequence[Column], test: Callable[[str], object]) -> list[Column]:
    """The columns in which most of the first cells pass the test."""
    cells = {column: table.first_cells(column) for column in columns}
    return [column for column in columns if 2 * sum(map(bool, map(test, cells[column]))) > len(cells[column])]


def _has_time_of_day(cell: str) -> bool:
    return is_stamp(cell) or bool(_HOUR.match(cell) and not is_date(cell))


def _dates(table: Table) -> list[Column]:
    """The columns that will do as the time, if no name says which one is."""
    cells = list(zip(table.columns, table.sample, strict=True))
    in_parts = {"year", "day"} <= {column.role for column in table.columns}
    if in_parts or any(column.role == "time" and is_date(cell) for column, cell in cells):
        return []
    stamps = [column for column, cell in cells if is_stamp(cell)]
    return [column for column in stamps or [column for column, cell in cells if is_date(cell)][:1] if not column.role]


def _times_of_day(table: Table, dates: Sequence[Column], unnamed: Sequence[Column]) -> list[Column]:
    """Cells such as 13:00, or plain numbers right after the date that tell the rows of one day apart."""
    if clocks := _holding(table, unnamed, _CLOCK.fullmatch):
        return clocks
    return [
        column
        for date in dates
        for column in _holding(table, unnamed, _HOUR.fullmatch)
        if column.position == date.position + 1
        and len({row[date.position] for row in table.first_rows}) < len(table.first_rows) / 2
        and len({(row[date.position], row[column.position]) for row in table.first_rows}) >= len(table.first_rows) - 1
    ]
