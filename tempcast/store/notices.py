"""The notices that each alert URL has been sent. A URL holds a secret, so it is known only by its position."""

from collections.abc import Mapping

from tempcast.core import clock
from tempcast.core.clock import Instant
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction


def load(db: Database, site: Site | None, url: int) -> dict[str, Instant]:
    """The subjects that are still remembered, and until when. Without a site, those about a run as a whole."""
    query = "SELECT subject, forget_at FROM notices WHERE site_id IS ? AND url = ? AND forget_at > ?"
    return dict(db.execute(query, [site and site.id, url, clock.now()]))


def save(db: Database, site: Site | None, url: int, forget_at: Mapping[str, Instant]) -> None:
    with transaction(db):
        db.execute("DELETE FROM notices WHERE forget_at <= ?", [clock.now()])
        rows = [(site and site.id, url, *notice) for notice in forget_at.items()]
        db.executemany("DELETE FROM notices WHERE site_id IS ? AND url = ? AND subject = ?", (row[:3] for row in rows))
        db.executemany("INSERT INTO notices VALUES (?, ?, ?, ?)", rows)
