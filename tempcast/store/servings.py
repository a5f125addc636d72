"""Which forecast each site serves, and when the ones before it were made."""

from dataclasses import asdict, dataclass
from typing import Literal

from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction, upsert

Job = Literal["daily", "hourly", "forecast"]

_KEPT = 8 * DAY * HOUR
_QUERY = "SELECT forecast_id, job, made_at, stale_at, reading_at FROM servings WHERE site_id = ? ORDER BY id"


@dataclass(frozen=True)
class Serving:
    forecast_id: int
    job: Job
    made_at: Instant
    stale_at: Instant
    reading_at: Instant | None  # of the newest reading then


def current(db: Database, site: Site) -> Serving | None:
    row = db.execute(f"{_QUERY} DESC LIMIT 1", [site.id]).fetchone()
    return Serving(*row) if row else None


def recent(db: Database, site: Site) -> list[Serving]:
    """The last week's, oldest first."""
    return [Serving(*row) for row in db.execute(_QUERY, [site.id])]


def save(db: Database, site: Site, serving: Serving) -> None:
    with transaction(db):
        db.execute("DELETE FROM servings WHERE site_id = ? AND made_at < ?", [site.id, serving.made_at - _KEPT])
        upsert(db, "servings", {"site_id": site.id, **asdict(serving)})
