"""What each alert URL has been told of each night and day. A URL holds a secret, so it is known by its position."""

from dataclasses import asdict

from tempcast.core.alert import Alert, Told
from tempcast.core.clock import DAY, Hour
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction, upsert

_KEPT = 5 * DAY


def load(db: Database, site: Site, url: int) -> dict[tuple[str, Hour], Told]:
    """By the period's kind and last hour."""
    query = f'SELECT kind, "end", {", ".join(Told.__annotations__)} FROM alerts WHERE site_id = ? AND url = ?'
    return {(kind, end): Told(*told) for kind, end, *told in db.execute(query, [site.id, url])}


def save(db: Database, url: int, alert: Alert) -> None:
    site, prospect = alert.situation.site, alert.prospect
    key = {"site_id": site.id, "url": url, "kind": prospect.period.kind, "end": prospect.end}
    with transaction(db):
        db.execute('DELETE FROM alerts WHERE site_id = ? AND "end" < ?', [site.id, prospect.end - _KEPT])
        upsert(db, "alerts", key | asdict(alert.told))
