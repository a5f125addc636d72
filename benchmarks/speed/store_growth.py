"""How much a fetched site adds to the store: at first, and for each year of daily runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import time_machine

from benchmarks.protocol import markdown
from benchmarks.speed.stores import stand_ins
from tempcast import Tempcast

DAYS = 28  # two top-ups of the guidance, and weekly updates of the models


def tables(folder: Path) -> Iterator[str]:
    db = folder / "growing.db"
    with time_machine.travel(datetime(2027, 1, 4, 6, tzinfo=UTC)) as traveller, stand_ins():
        store = Tempcast(db)
        store.fetch(lat=38, lon=114.5)
        store.daily(pages=False)
        first = _megabytes(db)
        for _ in range(DAYS):
            traveller.shift(86_400)
            assert not store.daily(pages=False)["trouble"].any()
    rows = [["After the first `fetch` and `daily`", first], ["Each year after", (_megabytes(db) - first) * 365 / DAYS]]
    yield markdown(["One site with the defaults", "MB"], rows)


def _megabytes(db: Path) -> float:
    """Without the free pages that replaced weights leave, which are used again."""
    with closing(sqlite3.connect(db)) as connection:
        pages, free, size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
    return float((pages - free) * size / 1e6)
