"""A site's hourly history and its prompt series."""

from dataclasses import dataclass

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Mask
from tempcast.core.clock import EARLIEST, LATEST, Hour
from tempcast.core.history import VARIABLES, History
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction

_COLUMNS = (*VARIABLES, "provisional", "late")
_DECIMALS = 4
_ROWS_AT_ONCE, _ROWS_A_STATEMENT = 20_000, 250


@dataclass(frozen=True)
class Saved:
    """Counts of hours."""

    added: int = 0  # gained a value
    replaced: int = 0  # had a different value, which is kept in the table `replaced`


def load(db: Database, site: Site, start: Hour = EARLIEST, end: Hour = LATEST, *, prompt: bool = False) -> History:
    cursor = db.execute(
        f"SELECT hour, provisional, late, {', '.join(VARIABLES)} FROM history"
        " WHERE site_id = ? AND prompt = ? AND hour BETWEEN ? AND ?",
        [site.id, prompt, int(start), int(end)],
    )
    parts = [np.array(rows, float) for rows in iter(lambda: cursor.fetchmany(_ROWS_AT_ONCE), [])]
    if not parts:
        return History.blank()
    hours, provisional, late, *columns = np.concatenate(parts).T
    return History.of(hours.astype(np.int64), dict(zip(VARIABLES, columns, strict=True)), provisional > 0, late > 0)


def span(db: Database, site: Site, *, prompt: bool = False) -> tuple[Hour, Hour] | None:
    """The first and the last hour with a temperature."""
    query = "SELECT hour FROM history WHERE site_id = ? AND prompt = ? AND t2m IS NOT NULL ORDER BY hour {} LIMIT 1"
    first, last = (db.execute(query.format(order), [site.id, prompt]).fetchone() for order in ("ASC", "DESC"))
    return (first[0], last[0]) if first else None


def save(db: Database, site: Site, history: History, *, prompt: bool = False, watched_file: str | None = None) -> Saved:
    """Merge a series into the stored one. A new value wins, a gap erases nothing, and hours after now are ignored."""
    new = history.until(clock.current_hour())
    values = new.values.round(_DECIMALS)
    with transaction(db):
        old = load(db, site, new.start, new.end, prompt=prompt).between(new.start, new.end)
        given, held = np.isfinite(values), ~np.isnan(old.values)
        added, replaced = given & ~held, differs(old, new)
        # The marks describe the temperature, so other variables that arrive later leave them alone.
        marked = given[:, 0] | (given.any(axis=1) & ~held[:, 0])
        provisional, late = np.where(marked, new.provisional, old.provisional), np.where(marked, new.late, old.late)
        changed = (added | replaced).any(axis=1) | (provisional != old.provisional) | (late != old.late)
        rows = np.column_stack([new.hours, np.where(given, values, old.values), provisional, late])
        _write(db, site, prompt, rows[changed])
        if not prompt:
            _keep_replaced(db, site, old, replaced, watched_file)
    return Saved(int(added.any(axis=1).sum()), int(replaced.any(axis=1).sum()))


def differs(old: History, new: History) -> Mask:
    """Where two series of the same hours both have a value, and it would not be stored as the same."""
    return np.abs(old.values.round(_DECIMALS) - new.values.round(_DECIMALS)) > 0


def note_undone(db: Database, site: Site, before: History, after: History) -> tuple[int, int]:
    """Keep the values that an undo took away. Return how many hours went back to other values, and to none."""
    changed, emptied = differs(before, after), ~np.isnan(before.values) & np.isnan(after.values)
    _keep_replaced(db, site, before, changed | emptied, None)
    return int(changed.any(axis=1).sum()), int((emptied.any(axis=1) & ~changed.any(axis=1)).sum())


def superseded(db: Database, site: Site, new: History, watched_file: str) -> Mask:
    """The values that were stored once, and are no longer, because of anything but this file's own changes."""
    found, values = np.zeros(new.values.shape, bool), new.values.round(_DECIMALS)
    for hour, variable, value in db.execute(
        "SELECT hour, variable, value FROM replaced"
        " WHERE site_id = ? AND hour BETWEEN ? AND ? AND watched_file IS NOT ?",
        [site.id, new.start, new.end, watched_file],
    ):
        cell = hour - new.start, VARIABLES.index(variable)
        found[cell] |= values[cell] == value
    return found & (values != load(db, site, new.start, new.end).between(new.start, new.end).values)


def _write(db: Database, site: Site, prompt: bool, rows: Floats) -> None:
    """Many rows go in each statement, because SQLite opens a journal for every statement that fires a trigger."""
    marks = f"({site.id}, {int(prompt)}{', ?' * rows.shape[1]})"
    changes = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)
    for first in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[first : first + _ROWS_A_STATEMENT]
        statement = f"INSERT INTO history VALUES {', '.join([marks] * len(some))} ON CONFLICT DO UPDATE SET {changes}"
        db.execute(statement, some.ravel().tolist())  # SQLite stores NaN as NULL, and whole numbers as integers


def _keep_replaced(db: Database, site: Site, old: History, replaced: Mask, watched_file: str | None) -> None:
    db.executemany(
        f"INSERT INTO replaced VALUES ({site.id}, ?, ?, ?, {clock.now()}, ?)",
        (
            (old.start + row, VARIABLES[at], old.values[row, at], watched_file)
            for row, at in np.argwhere(replaced).tolist()
        ),
    )
