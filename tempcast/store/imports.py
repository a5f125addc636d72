"""The imports of the last weeks, each with the rows as they were before it, so that it can be undone."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Ints, Mask
from tempcast.core.clock import DAY, HOUR, Hour, Instant
from tempcast.core.guidance import Guidance
from tempcast.core.site import Site
from tempcast.store import guidance
from tempcast.store.database import Database, transaction

KEPT_DAYS = 30

# Each of these tables has a twin, such as history_before, that triggers fill while an import runs.
_KEYS = {
    "history": ("site_id", "prompt", "hour"),
    "recent_readings": ("site_id", "taken_at"),
    "layouts": ("site_id", "layout"),
    "rival_forecasts": ("rival_id", "valid", "known_at"),
}


@dataclass(frozen=True)
class PastImport:
    number: int
    imported_at: Instant
    files: list[str]


@dataclass
class Entry:
    """An import while it runs. The other fields are known once it has ended."""

    number: int
    changed: bool = False
    guidance_replaced: int = 0  # rows


@contextmanager
def recording(
    db: Database, site: Site, files: list[str], guidance_hours: tuple[Hour, Hour] | None = None
) -> Iterator[Entry]:
    """Note what is written meanwhile. An import that changes no data leaves no entry."""
    with transaction(db):
        statement = "INSERT INTO imports (site_id, imported_at, files) VALUES (?, ?, ?)"
        entry = Entry(db.execute(statement, [site.id, clock.now(), json.dumps(files)]).lastrowid or 0)
        before = guidance.load(db, site, *guidance_hours) if guidance_hours else None
        with _triggers(db, entry.number):
            yield entry
        if guidance_hours and before is not None:
            _record_guidance(db, entry, before, guidance.load(db, site, *guidance_hours))
        for table in ("history", "recent_readings", "rival_forecasts"):
            query = f"SELECT 1 FROM {table}_before WHERE import_id = {entry.number}"
            entry.changed |= db.execute(query).fetchone() is not None
        if entry.changed:
            oldest = clock.now() - KEPT_DAYS * DAY * HOUR
            db.execute("DELETE FROM imports WHERE site_id = ? AND imported_at < ?", [site.id, oldest])
        else:
            db.execute("DELETE FROM imports WHERE id = ?", [entry.number])


@contextmanager
def continuing(db: Database, site: Site) -> Iterator[None]:
    """Count what is written meanwhile to the newest import of readings."""
    with transaction(db):
        query = "SELECT max(import_id) FROM recent_readings_before WHERE site_id = ?"
        (number,) = db.execute(query, [site.id]).fetchone()
        with _triggers(db, number) if number else nullcontext():
            yield


def undoable(db: Database, site: Site) -> list[PastImport]:
    """Oldest first."""
    query = "SELECT id, imported_at, files FROM imports WHERE site_id = ? AND undone_at IS NULL ORDER BY id"
    return [PastImport(number, at, json.loads(files)) for number, at, files in db.execute(query, [site.id])]


def hours_changed(db: Database, past: PastImport) -> tuple[Hour, Hour]:
    """The first and the last, or an empty period."""
    query = "SELECT coalesce(min(hour), 0), coalesce(max(hour), -1) FROM history_before WHERE import_id = ?"
    first, last = db.execute(query, [past.number]).fetchone()
    return first, last


def undo(db: Database, site: Site, past: PastImport) -> int:
    """Put the old rows back, except where a later import has changed them again. Count the rows of forecasts."""
    with transaction(db):
        (rival_rows,) = db.execute(
            f"SELECT count(*) FROM rival_forecasts_before WHERE import_id = {past.number}"
        ).fetchone()
        for table in _KEYS:
            _restore(db, table, past.number)
        query = "SELECT guidance_written, guidance_before FROM imports WHERE id = ?"
        written, before = (_unpack(packed) for packed in db.execute(query, [past.number]).fetchone())
        guidance.remove(db, site, written)
        guidance.save(db, site, before)
        db.execute(
            "UPDATE imports SET undone_at = ?, guidance_before = NULL WHERE id = ?",
            [clock.now(), past.number],
        )
    return int(len(written) + rival_rows)


def undone_guidance(db: Database, site: Site, file: str, offered: Guidance) -> Mask:
    """The offered rows that an undone import of this file had written."""
    undone = np.zeros(len(offered), bool)
    query = "SELECT guidance_written FROM imports WHERE site_id = ? AND files = ? AND undone_at IS NOT NULL"
    for (packed,) in db.execute(query, [site.id, json.dumps([file])]):
        undone[_in_both(offered, _unpack(packed))[0]] = True
    return undone


def _columns(db: Database, table: str) -> list[str]:
    return [f'"{name}"' for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]


@contextmanager
def _triggers(db: Database, number: int) -> Iterator[None]:
    """They are made inside the transaction, so a failure takes them away with the rest."""
    names = []
    for table, keys in _KEYS.items():
        columns = _columns(db, table)
        for event, row, kept in (("INSERT", "new", keys), ("UPDATE", "old", columns), ("DELETE", "old", columns)):
            names.append(f"{table}_{event}")
            db.execute(f"""CREATE TEMP TRIGGER {names[-1]} AFTER {event} ON main.{table} BEGIN
                INSERT INTO {table}_before (import_id, existed, {", ".join(kept)})
                VALUES ({number}, {row == "old"}, {", ".join(f"{row}.{name}" for name in kept)}) ON CONFLICT DO NOTHING;
                END""")
    yield
    for name in names:
        db.execute(f"DROP TRIGGER temp.{name}")


def _restore(db: Database, table: str, number: int) -> None:
    keys, columns, twin = ", ".join(_KEYS[table]), ", ".join(_columns(db, table)), f"{table}_before"
    own = f"FROM {twin} WHERE import_id = {number}"
    later = f"FROM {twin} WHERE import_id > {number}"
    untouched = f"{own} AND ({keys}) NOT IN (SELECT {keys} {later})"
    db.execute(f"DELETE FROM {table} WHERE ({keys}) IN (SELECT {keys} {untouched})")
    db.execute(f"INSERT INTO {table} SELECT {columns} {untouched} AND existed")
    # Undoing the next import that changed a row must not bring this one's value back.
    db.execute(f"""INSERT OR REPLACE INTO {twin} SELECT next, existed, {columns}
        FROM (SELECT * {own}) JOIN (SELECT {keys}, min(import_id) AS next {later} GROUP BY {keys}) USING ({keys})""")
    db.execute(f"DELETE {own}")


def _record_guidance(db: Database, entry: Entry, before: Guidance, after: Guidance) -> None:
    """Guidance is stored in blocks, so its changes are found by comparing and not by triggers."""
    written, replaced = np.ones(len(after), bool), np.zeros(len(before), bool)
    old, new = _in_both(before, after)
    written[new] = replaced[old] = ~np.isclose(before.values[old], after.values[new], equal_nan=True).all(axis=1)
    if written.any():
        keys_only = replace(after, values=np.zeros(after.values.shape, np.float32))
        statement = "UPDATE imports SET guidance_written = ?, guidance_before = ? WHERE id = ?"
        db.execute(statement, [_pack(keys_only.where(written)), _pack(before.where(replaced)), entry.number])
        entry.changed, entry.guidance_replaced = True, int(replaced.sum())


def _in_both(one: Guidance, other: Guidance) -> tuple[Ints, Ints]:
    """The positions, in each, of the rows that agree in model, known_at and valid hour."""
    models = sorted({*one.models, *other.models})

    def keys(rows: Guidance) -> Ints:
        # No two instants from 1900 to 2200 are 2**34 seconds apart.
        model = np.array([models.index(name) for name in rows.models], np.int64)[rows.model]
        return np.asarray((rows.valid * len(models) + model) * 2**34 + rows.known_at)

    _, in_one, in_other = np.intersect1d(keys(one), keys(other), return_indices=True)
    return in_one, in_other


def _pack(rows: Guidance) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, np.array(rows.models, str), rows.model, rows.known_at, rows.valid, rows.values)
    return packed.getvalue()


def _unpack(packed: bytes | None) -> Guidance:
    if packed is None:
        return Guidance.none()
    models, model, known_at, valid, values = np.load(io.BytesIO(packed)).values()
    return Guidance(tuple(models.tolist()), model, known_at, valid, values.astype(float))
