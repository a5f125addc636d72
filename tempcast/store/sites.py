"""Sites."""

import json
from dataclasses import asdict, replace
from typing import Any

from tempcast.core.errors import TempcastError
from tempcast.core.site import Origin, Site, Thresholds
from tempcast.store.database import Database, select, transaction, upsert

_AS_JSON = ("origin", "thresholds", "models", "watched", "watched_guidance", "excluded", "muted")


def every(db: Database) -> list[Site]:
    return [_site(row) for row in select(db, "SELECT * FROM sites ORDER BY name")]


def find(db: Database, name: str) -> Site | None:
    """The site of that name, in any letter case."""
    return next(map(_site, select(db, "SELECT * FROM sites WHERE name = ?", [name])), None)


def save(db: Database, site: Site) -> Site:
    """Add a new site or update a stored one."""
    row = {key: json.dumps(value) if key in _AS_JSON else value for key, value in asdict(site).items()}
    with transaction(db):
        if (namesake := find(db, site.name)) and namesake.id != site.id:
            raise TempcastError(f"There is already a site named {namesake.name}. Choose another name.")
        added = upsert(db, "sites", row | {"id": site.id or None})
    return replace(site, id=site.id or added)


def remove(db: Database, site: Site) -> None:
    """Delete a site with its history, guidance, models and forecasts."""
    db.execute("DELETE FROM sites WHERE id = ?", [site.id])


def _site(row: dict[str, Any]) -> Site:
    fields = {key: _frozen(json.loads(value)) if key in _AS_JSON else value for key, value in row.items()}
    origin, thresholds = fields.pop("origin"), fields.pop("thresholds")
    return Site(**fields, origin=origin and Origin(**origin), thresholds=Thresholds(**thresholds))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
