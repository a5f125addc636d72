"""Other people's forecasts for a site, and the files that bring them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tempcast.core.clock import Hour
from tempcast.core.rival import COLUMNS, RivalForecasts
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction

_DECIMALS = 4
_ROW = np.dtype([("known_at", "i8"), ("valid", "i8"), ("values", "f8", len(COLUMNS))])


@dataclass(frozen=True)
class Rival:
    id: int
    name: str
    watched: tuple[str, ...]  # absolute file patterns that `daily` imports


def every(db: Database, site: Site) -> list[Rival]:
    rows = db.execute("SELECT id, name, watched FROM rivals WHERE site_id = ? ORDER BY name", [site.id])
    return [Rival(id, name, tuple(json.loads(watched))) for id, name, watched in rows]


def find(db: Database, site: Site, name: str) -> Rival | None:
    """The rival of that name, in any letter case."""
    return next((rival for rival in every(db, site) if rival.name.lower() == name.lower()), None)


def find_or_add(db: Database, site: Site, name: str) -> Rival:
    add = "INSERT INTO rivals (site_id, name) VALUES (?, ?)"
    return find(db, site, name) or Rival(db.execute(add, [site.id, name]).lastrowid or 0, name, ())


def watch(db: Database, rival: Rival, patterns: Sequence[str]) -> None:
    db.execute("UPDATE rivals SET watched = ? WHERE id = ?", [json.dumps(patterns), rival.id])


def remove(db: Database, rival: Rival) -> None:
    db.execute("DELETE FROM rivals WHERE id = ?", [rival.id])


def extent(db: Database, rival: Rival) -> tuple[int, Hour | None, Hour | None]:
    """The number of rows, and their first and last valid hour."""
    query = "SELECT count(*), min(valid), max(valid) FROM rival_forecasts WHERE rival_id = ?"
    count, first, last = db.execute(query, [rival.id]).fetchone()
    return count, first, last


def load(db: Database, rival: Rival, start: Hour, end: Hour) -> RivalForecasts:
    """The rows that are valid from `start` to `end`."""
    query = f"""SELECT known_at, valid, {", ".join(COLUMNS)} FROM rival_forecasts
        WHERE rival_id = ? AND valid BETWEEN ? AND ?"""
    cursor = db.execute(query, [rival.id, int(start), int(end)])
    rows = np.fromiter(((row[0], row[1], row[2:]) for row in cursor), _ROW)
    return RivalForecasts(rows["known_at"], rows["valid"], rows["values"])


def save(db: Database, rival: Rival, forecasts: RivalForecasts) -> int:
    """Return how many rows were new or different. A new row replaces one with the same known_at and valid hour."""
    names, offered = ", ".join(COLUMNS), ", ".join(f"excluded.{name}" for name in COLUMNS)
    columns = forecasts.valid, forecasts.known_at, *forecasts.values.round(_DECIMALS).T
    with transaction(db):
        return db.executemany(  # SQLite stores NaN as NULL
            f"""INSERT INTO rival_forecasts VALUES ({rival.id}{", ?" * len(columns)})
            ON CONFLICT DO UPDATE SET ({names}) = ({offered}) WHERE ({names}) IS NOT ({offered})""",
            zip(*(column.tolist() for column in columns), strict=True),
        ).rowcount
