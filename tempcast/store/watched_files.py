"""The watched files that have been imported."""

from typing import NamedTuple

from tempcast.core.site import Site
from tempcast.store.database import Database, upsert


class Stamp(NamedTuple):
    modified_ns: int
    size: int


def load(db: Database, site: Site) -> dict[str, Stamp]:
    rows = db.execute("SELECT path, modified_ns, size FROM watched_files WHERE site_id = ?", [site.id])
    return {path: Stamp(*stamp) for path, *stamp in rows}


def save(db: Database, site: Site, path: str, stamp: Stamp) -> None:
    upsert(db, "watched_files", {"site_id": site.id, "path": path, **stamp._asdict()})
