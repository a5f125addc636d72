"""How much a fetched site adds to the store: at first, and for each year of scheduled runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch

import time_machine

from benchmarks.protocol import markdown
from benchmarks.speed.stores import stand_ins
from tempcast import Tempcast

DAYS = 11  # from one top-up of the past guidance to the next
SITES: dict[str, dict[str, Any]] = {
    "Reanalysis, five weather models": {"lat": 38, "lon": 114.5},
    "An airport, eight weather models": {"station": "KORD"},  # the worst case: each hour brings a new forecast
}


def tables(folder: Path) -> Iterator[str]:
    header = ["One site with the defaults, MB", "At first", "A year with `daily`", "And with `hourly`"]
    yield markdown(header, [[name, *_measure(folder / f"{name}.db", place)] for name, place in SITES.items()])


def _measure(db: Path, place: dict[str, Any]) -> list[float]:
    with (
        time_machine.travel(datetime(2027, 1, 4, 6, tzinfo=UTC)) as traveller,
        patch("time.sleep", traveller.shift),
        stand_ins(),
    ):
        store = Tempcast(db)
        store.fetch(**place)
        store.daily(pages=False)
        sizes = [_megabytes(db)]
        for hourly_runs in (0, 23):
            for _ in range(DAYS):
                for _ in range(hourly_runs):
                    traveller.shift(3600)
                    assert not store.hourly()["trouble"].any()
                traveller.shift(3600 * (24 - hourly_runs))
                assert not store.daily(pages=False)["trouble"].any()
            sizes.append(_megabytes(db))
    return [sizes[0], *((after - before) * 365 / DAYS for before, after in pairwise(sizes))]


def _megabytes(db: Path) -> float:
    """Without the free pages that replaced weights leave, which are used again."""
    with closing(sqlite3.connect(db)) as connection:
        pages, free, size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
    return float((pages - free) * size / 1e6)
