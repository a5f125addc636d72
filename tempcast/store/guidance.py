"""A site's archive of guidance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import EARLIEST, LATEST, Hour
from tempcast.core.guidance import Guidance
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction
from tempcast.store.guidance_blocks import LONGEST_BLOCK, pack, storable, trimmed, unpack

_BLOCK = "first, last, known_at, known_step, fields"
# A block's length is bounded so that the index on `last` can find those that touch a period.
_TOUCHING = f"site_id = :site AND last BETWEEN :start AND :end + {LONGEST_BLOCK} AND first <= :end"


def load(db: Database, site: Site, start: Hour = EARLIEST, end: Hour = LATEST) -> Guidance:
    """The rows that are valid from `start` to `end`."""
    blocks = db.execute(
        f"SELECT name, {_BLOCK} FROM guidance_blocks JOIN weather_models ON weather_models.id = model_id"
        f" WHERE {_TOUCHING}",
        {"site": site.id, "start": int(start), "end": int(end)},
    ).fetchall()
    # In order of name, so that a forecast does not depend on which model reached the store first.
    models = sorted({block[0] for block in blocks})
    model = np.array([models.index(block[0]) for block in blocks], np.int64)
    block, known_at, valid, values = unpack([trimmed(block[1:], int(start), int(end)) for block in blocks])
    return Guidance(tuple(models), model[block], known_at, valid, values)


def span(db: Database, site: Site) -> tuple[Hour, Hour] | None:
    """The first and the last valid hour."""
    edge = "(SELECT {}(last) FROM guidance_blocks WHERE site_id = :site)"
    query = f"""SELECT min(first), {edge.format("max")} FROM guidance_blocks
        WHERE site_id = :site AND last < {edge.format("min")} + {LONGEST_BLOCK}"""
    first, last = db.execute(query, {"site": site.id}).fetchone()
    return None if first is None else (first, last)


def extents(db: Database, site: Site) -> dict[str, tuple[int, Hour, Hour]]:
    """For each weather model, the number of its rows and their first and last valid hour."""
    query = """SELECT name, sum(last - first + 1), min(first), max(last) FROM guidance_blocks
        JOIN weather_models ON weather_models.id = model_id WHERE site_id = ? GROUP BY name ORDER BY name"""
    return {name: (rows, first, last) for name, rows, first, last in db.execute(query, [site.id])}


def save(db: Database, site: Site, guidance: Guidance) -> int:
    """Store the rows that have a temperature and are known by now. Return how many were new or different.

    A new value wins, and a gap erases nothing.
    """
    usable = (guidance.known_at <= clock.now()) & ~np.isnan(storable(guidance.values[:, 0]))
    count = 0
    with transaction(db):
        for stored, known_at, valid, values in _beside_stored(db, site, guidance.where(usable)):
            offered, held = _last_of_each(known_at, valid), stored.find(known_at, valid)
            before = np.vstack([stored.values, np.full(values.shape[1], np.nan)])[held]
            values = np.where(np.isnan(values), before, values)
            changed = offered & ((values != before) & ~np.isnan(values)).any(axis=1)
            stored.replace(held[changed], known_at[changed], valid[changed], values[changed])
            count += int(changed.sum())
    return count


def remove(db: Database, site: Site, guidance: Guidance) -> None:
    """Delete the rows that have the same model, known_at and valid hour as these."""
    with transaction(db):
        for stored, known_at, valid, values in _beside_stored(db, site, guidance):
            stored.replace(stored.find(known_at, valid), known_at[:0], valid[:0], values[:0])


def remove_model(db: Database, site: Site, model: str) -> None:
    query = (
        "DELETE FROM guidance_blocks WHERE site_id = ? AND model_id = (SELECT id FROM weather_models WHERE name = ?)"
    )
    db.execute(query, [site.id, model])


@dataclass(frozen=True)
class _Stored:
    """The rows of some of one model's blocks."""

    db: Database
    site_id: int
    model_id: int
    block_id: Ints
    known_at: Ints
    valid: Ints
    values: Floats

    def find(self, known_at: Ints, valid: Ints) -> Ints:
        """The position of each of these rows, or -1."""
        keys, wanted = _keys(self.valid, self.known_at), _keys(valid, known_at)
        order = np.argsort(keys)
        nearest = np.append(order, -1)[np.searchsorted(keys[order], wanted)]
        return np.asarray(np.where(np.append(keys, 0)[nearest] == wanted, nearest, -1))

    def replace(self, rows: Ints, known_at: Ints, valid: Ints, values: Floats) -> None:
        """Put new rows in the place of these. The blocks that held them are packed afresh."""
        rows = rows[rows >= 0]
        outdated = np.unique(self.block_id[rows])
        kept = np.isin(self.block_id, outdated)
        kept[rows] = False
        columns = zip((self.known_at, self.valid, self.values), (known_at, valid, values), strict=True)
        self.db.executemany(
            f"INSERT INTO guidance_blocks VALUES (NULL, {self.site_id}, {self.model_id}, ?, ?, ?, ?, ?)",
            pack(*(np.concatenate([old[kept], new]) for old, new in columns)),
        )
        self.db.executemany("DELETE FROM guidance_blocks WHERE id = ?", zip(outdated.tolist()))


def _beside_stored(db: Database, site: Site, guidance: Guidance) -> Iterator[tuple[_Stored, Ints, Ints, Floats]]:
    """For each model, the stored blocks that could hold its rows, and then its rows."""
    for position in np.unique(guidance.model):
        own, name = guidance.model == position, [guidance.models[position]]
        known_at, valid = guidance.known_at[own], guidance.valid[own]
        db.execute("INSERT OR IGNORE INTO weather_models (name) VALUES (?)", name)
        (model_id,) = db.execute("SELECT id FROM weather_models WHERE name = ?", name).fetchone()
        blocks = db.execute(
            f"SELECT id, {_BLOCK} FROM guidance_blocks WHERE {_TOUCHING} AND model_id = {model_id}"
            f" AND known_at + known_step * (last - first) >= {known_at.min()}",
            {"site": site.id, "start": int(valid.min()), "end": int(valid.max())},
        ).fetchall()
        block, held_at, held_valid, held_values = unpack([block[1:] for block in blocks])
        ids = np.array([block[0] for block in blocks], np.int64)[block]
        stored = _Stored(db, site.id, model_id, ids, held_at, held_valid, held_values)
        yield stored, known_at, valid, storable(guidance.values[own])


def _last_of_each(known_at: Ints, valid: Ints) -> Mask:
    last = np.zeros(len(valid), bool)
    last[-1 - np.unique(_keys(valid, known_at)[::-1], return_index=True)[1]] = True
    return last


def _keys(valid: Ints, known_at: Ints) -> Ints:
    """One integer for each pair: no two instants from 1900 to 2200 are 2**34 seconds apart."""
    return np.asarray(valid * 2**34 + known_at)
