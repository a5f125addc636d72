"""Whom a site's data is owed to, and whose terms the user has been shown."""

from tempcast.core.site import Site
from tempcast.store.database import Database


def of(db: Database, site: Site) -> list[str]:
    """What every screen, page and file with the site's data has to say, the history's credit first."""
    own = site.origin.credit if site.origin else ""
    rows = db.execute("SELECT credit FROM credits WHERE site_id = ? ORDER BY credit", [site.id])
    return [own] * bool(own) + [credit for (credit,) in rows if credit not in own]


def add(db: Database, site: Site, credit: str) -> None:
    if credit:
        db.execute("INSERT OR IGNORE INTO credits VALUES (?, ?)", [site.id, credit])


def mark_shown(db: Database, terms: str) -> bool:
    """Return whether this is the first time."""
    return db.execute("INSERT OR IGNORE INTO terms_shown VALUES (?)", [terms]).rowcount > 0
