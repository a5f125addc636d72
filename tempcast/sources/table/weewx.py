"""A WeeWX archive as the text of a table."""

import csv
import io
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from tempcast.core.clock import Instant
from tempcast.core.errors import TempcastError
from tempcast.sources.table.text import check_size

_SQLITE = b"SQLite format 3\0"
_WANTED = ("dateTime", "usUnits", "outTemp", "outHumidity", "dewpoint", "pressure", "windSpeed", "windDir", "rain")
_OTHER_PROBES = ("extraTemp", "extraHumid")  # for --column
_ROWS_AT_ONCE = 10_000  # WeeWX cannot write while a query runs, so each is kept short
_LONGEST_WAIT = 20  # seconds for WeeWX to finish a write


def is_archive(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(_SQLITE)) == _SQLITE


def has_rows(path: Path, after: Instant) -> bool:
    with closing(_open(path)) as db:
        return bool(_rows(db, "dateTime", after, 1))


def read_archive(path: Path, after: Instant = 0) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    with closing(_open(path)) as db:
        held = [name for (name,) in _query(db, "SELECT name FROM pragma_table_info('archive')")]
        names = [name for name in _WANTED if name in held]
        names += [name for name in held if name.startswith(_OTHER_PROBES) and name.isalnum()]
        writer.writerow(names)
        while rows := _rows(db, ", ".join(names) or "dateTime", after, _ROWS_AT_ONCE):
            writer.writerows(rows)
            check_size(text.tell())
            after = rows[-1][0]
    return text.getvalue().encode()


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=_LONGEST_WAIT)


def _rows(db: sqlite3.Connection, columns: str, after: Instant, most: int) -> list[tuple[int, ...]]:
    return _query(db, f"SELECT {columns} FROM archive WHERE dateTime > ? ORDER BY dateTime LIMIT {most}", after)


def _query(db: sqlite3.Connection, query: str, *values: int) -> list[tuple[Any, ...]]:
    try:
        return db.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise TempcastError(f"it is an SQLite database, and cannot be read as a WeeWX archive ({error}).") from error
