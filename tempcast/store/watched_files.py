"""The watched files that have been imported."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from tempcast.core.clock import Instant
from tempcast.core.site import Site
from tempcast.store.database import Database, upsert


@dataclass(frozen=True)
class Seen:
    """The two times and the size only spare the work of a digest."""

    modified_ns: int = 0
    size: int = 0
    changed_ns: int = 0
    digest: str = ""  # of the content
    read_until: Instant = 0  # a database's newest row that was read
    said: tuple[str, ...] = ()  # the warnings of its last import

    @property
    def stamp(self) -> tuple[int, int, int]:
        return self.modified_ns, self.size, self.changed_ns


def load(db: Database, site: Site) -> dict[str, Seen]:
    query = "SELECT path, modified_ns, size, changed_ns, digest, read_until, said FROM watched_files WHERE site_id = ?"
    return {row[0]: replace(Seen(*row[1:-1]), said=tuple(json.loads(row[-1]))) for row in db.execute(query, [site.id])}


def has_digest(db: Database, site: Site, digest: str) -> bool:
    """Whether this content has been imported, under any name."""
    query = "SELECT 1 FROM watched_files WHERE site_id = ? AND digest = ?"
    return db.execute(query, [site.id, digest]).fetchone() is not None


def save(db: Database, site: Site, path: str, seen: Seen) -> None:
    upsert(db, "watched_files", {"site_id": site.id, "path": path, **asdict(seen), "said": json.dumps(seen.said)})


def forget(db: Database, site: Site, paths: Iterable[str]) -> None:
    """If these are watched again, they are imported again."""
    db.executemany(f"DELETE FROM watched_files WHERE site_id = {site.id} AND path = ?", zip(paths))
