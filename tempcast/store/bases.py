"""What each model's last live forecast was made from, so that a rerun can tell whether anything is new."""

from dataclasses import asdict, dataclass

from tempcast.core.clock import Instant
from tempcast.core.site import Site
from tempcast.store.database import Database, upsert


@dataclass(frozen=True)
class Basis:
    digest: str  # of the data and the site's settings
    version_id: int
    made_at: Instant


def load(db: Database, site: Site) -> dict[str, Basis]:
    """By model."""
    rows = db.execute("SELECT model, digest, version_id, made_at FROM bases WHERE site_id = ?", [site.id])
    return {model: Basis(*fields) for model, *fields in rows}


def save(db: Database, site: Site, model: str, basis: Basis) -> None:
    upsert(db, "bases", {"site_id": site.id, "model": model, **asdict(basis)})
