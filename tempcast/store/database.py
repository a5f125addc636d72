"""Opening the store, and transactions."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tempcast.core.errors import TempcastError
lazy from tempcast.store.migrations import STEPS

Database = sqlite3.Connection

APPLICATION_ID = 0x54435354  # "TCST"
FORMAT = 2
LONGEST_WAIT = 60  # seconds for another process's write

_ADVICE = {
    "SQLITE_BUSY": f"another process kept it locked for {LONGEST_WAIT} s. Try again when that has finished",
    "SQLITE_FULL": "the disk is full. Free some space and run the command again; nothing stored was lost",
    "SQLITE_IOERR": "reading or writing failed. Check the disk and its free space, and run the command again",
    "SQLITE_CORRUPT": "it is corrupt. Restore a backup, or name a new store with --db",
    "SQLITE_NOTADB": "it is corrupt or not a tempcast store. Restore a backup, or name another with --db",
    "SQLITE_CANTOPEN": "it cannot be opened. Check the path and its permissions",
    "SQLITE_READONLY": "it is read-only. Check the permissions of the file and its folder",
}


@contextmanager
def open_store(path: Path) -> Iterator[Database]:
    """Open the store, creating or migrating it as needed. Trouble with the file becomes a clear error."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=LONGEST_WAIT, isolation_level=None)) as db:
            if _format_of(db, path) < FORMAT:
                _migrate(db, path)
            db.execute("PRAGMA foreign_keys = ON")
            yield db
    except sqlite3.Error as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if code not in _ADVICE:
            raise
        raise TempcastError(f"Cannot use the store {path}: {_ADVICE[code]}.") from error


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing. An inner transaction joins the outer one."""
    if db.in_transaction:
        yield
        return
    # A transaction that reads first and asks for the write lock later fails at once instead of waiting.
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def last_change(path: Path) -> list[int]:
    """When the store and its log were last written, without opening them."""
    return [file.stat().st_mtime_ns for file in (path, path.with_name(f"{path.name}-wal")) if file.exists()]


def select(db: Database, query: str, values: Sequence[Any] = ()) -> list[dict[str, Any]]:
    """A query's rows, each by column name."""
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def upsert(db: Database, table: str, row: Mapping[str, Any]) -> int:
    """Add a row, or change the one with the same key. Return the id of an added row."""
    names, marks = ", ".join(f'"{name}"' for name in row), ", ".join(f":{name}" for name in row)
    statement = f"INSERT INTO {table} ({names}) VALUES ({marks}) ON CONFLICT DO UPDATE SET ({names}) = ({marks})"
    return db.execute(statement, row).lastrowid or 0


def _format_of(db: Database, path: Path) -> int:
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise TempcastError(f"{path} is another program's database. Name a tempcast store, or a new file, with --db.")
    if version > FORMAT:
        raise TempcastError(f"{path} has format {version}, and this tempcast knows up to {FORMAT}. Upgrade tempcast.")
    return int(version)


def _migrate(db: Database, path: Path) -> None:
    # Only a new file takes this. Forecasts and guidance are rows of 2 to 4 kB, which fill the default pages badly.
    db.execute("PRAGMA page_size = 16384")
    # Changing the journal mode does not wait for another process that is creating the store. That one sets it too.
    with suppress(sqlite3.OperationalError):
        db.execute("PRAGMA journal_mode = WAL")
    with transaction(db):
        # Read again under the lock, because another process may have migrated it meanwhile.
        for steps in STEPS[_format_of(db, path) :]:
            for step in steps:
                step(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
