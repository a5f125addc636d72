"""A site's archive of guidance."""

import numpy as np

from tempcast.core import clock
from tempcast.core.clock import EARLIEST, LATEST, Hour
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction

_ROWS_AT_ONCE = 20_000


def load(db: Database, site: Site, start: Hour = EARLIEST, end: Hour = LATEST) -> Guidance:
    """The rows that are valid from `start` to `end`."""
    cursor = db.execute(
        f"SELECT model_id, known_at, valid, {', '.join(FIELDS)} FROM guidance"
        " WHERE site_id = ? AND valid BETWEEN ? AND ?",
        [site.id, int(start), int(end)],
    )
    parts = [np.array(rows, float) for rows in iter(lambda: cursor.fetchmany(_ROWS_AT_ONCE), [])]
    if not parts:
        return Guidance.none()
    table = np.concatenate(parts)
    ids, known_at, valid = table[:, :3].astype(np.int64).T
    # In order of name, so that a forecast does not depend on which model reached the store first.
    used = set(np.unique(ids).tolist())
    models = [row for row in db.execute("SELECT id, name FROM weather_models ORDER BY name") if row[0] in used]
    position = np.zeros(max(used) + 1, np.int64)
    position[[model_id for model_id, _ in models]] = np.arange(len(models))
    return Guidance(tuple(name for _, name in models), position[ids], known_at, valid, table[:, 3:])


def span(db: Database, site: Site) -> tuple[Hour, Hour] | None:
    """The first and the last valid hour."""
    query = "SELECT {}(valid) FROM guidance WHERE site_id = ?"
    first, last = (db.execute(query.format(end), [site.id]).fetchone()[0] for end in ("min", "max"))
    return None if first is None else (first, last)


def save(db: Database, site: Site, guidance: Guidance) -> int:
    """Store the rows that have a temperature and are known by now. Return how many were new or different."""
    guidance = guidance.where((guidance.known_at <= clock.now()) & np.isfinite(guidance.values[:, 0]))
    fields, offered = ", ".join(FIELDS), ", ".join(f"excluded.{field}" for field in FIELDS)
    with transaction(db):
        db.executemany("INSERT OR IGNORE INTO weather_models (name) VALUES (?)", zip(guidance.models))
        ids = dict(db.execute("SELECT name, id FROM weather_models").fetchall())
        model_ids = np.array([ids[name] for name in guidance.models], np.int64)[guidance.model]
        columns = (guidance.valid, model_ids, guidance.known_at, *guidance.values.astype(float).round(2).T)
        order = np.lexsort(columns[2::-1])
        return db.executemany(
            f"INSERT INTO guidance VALUES ({site.id}{', ?' * len(columns)})"
            f" ON CONFLICT DO UPDATE SET ({fields}) = ({offered}) WHERE ({fields}) IS NOT ({offered})",
            zip(*(column[order].tolist() for column in columns), strict=True),
        ).rowcount
