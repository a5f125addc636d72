"""What one fetch leaves for the next: how far it got, the quota that it used, and the list of airports."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR
from tempcast.core.station import Station
from tempcast.plugin.source import Shared, Usage
from tempcast.store.database import Database, transaction

_STATIONS_KEPT_FOR = 30 * DAY * HOUR


def cursor(db: Database, site_id: int | None, part: str) -> dict[str, Any]:
    """The memo that a source left for this part of a site's download. Only the source knows what it means."""
    row = db.execute("SELECT memo FROM fetch_cursors WHERE site_id IS ? AND part = ?", [site_id, part]).fetchone()
    return json.loads(row[0]) if row else {}


def advance(db: Database, site_id: int | None, part: str, changes: Mapping[str, Any]) -> None:
    memo = cursor(db, site_id, part)
    if (text := json.dumps(memo | dict(changes))) != json.dumps(memo):
        forget(db, site_id, part)
        db.execute("INSERT INTO fetch_cursors VALUES (?, ?, ?)", [site_id, part, text])


def has_begun(db: Database, site_id: int) -> bool:
    """Whether anything has been fetched for the site."""
    return db.execute("SELECT 1 FROM fetch_cursors WHERE site_id = ?", [site_id]).fetchone() is not None


def forget(db: Database, site_id: int | None, part: str) -> None:
    db.execute("DELETE FROM fetch_cursors WHERE site_id IS ? AND part = ?", [site_id, part])


@dataclass(frozen=True)
class SharedInStore(Shared):
    db: Database

    @contextmanager
    def ledger(self, service: str) -> Iterator[dict[str, Usage]]:
        with transaction(self.db):
            rows = self.db.execute("SELECT period, resets_at, calls FROM quota WHERE service = ?", [service])
            before = {period: Usage(*usage) for period, *usage in rows}
            yield (ledger := dict(before))
            changed = [(service, period, *usage) for period, usage in ledger.items() - before.items()]
            self.db.executemany("INSERT OR REPLACE INTO quota VALUES (?, ?, ?, ?)", changed)

    def site_count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM sites").fetchone()[0])

    def stations(self, download: Callable[[], list[Station]]) -> list[Station]:
        """The list is large, so it is kept for a month."""
        now = clock.now()
        if rows := self.db.execute("SELECT * FROM stations WHERE listed_at > ?", [now - _STATIONS_KEPT_FOR]).fetchall():
            return [Station(*row[1:]) for row in rows]
        listed = download()
        with transaction(self.db):
            self.db.execute("DELETE FROM stations")
            self.db.executemany(f"INSERT INTO stations VALUES ({now}{', ?' * 7})", map(astuple, listed))
        return listed
