"""Sites."""

import json
from dataclasses import asdict, replace
from typing import Any

from sqlite_utils import Database

from tempcast.core.errors import TempcastError
from tempcast.core.site import Origin, Site, Thresholds
from tempcast.store.database import transaction

_AS_JSON = ("origin", "thresholds", "models", "watched", "excluded")


def every(db: Database) -> list[Site]:
    return [_site(row) for row in db.query("SELECT * FROM sites ORDER BY name")]


def find(db: Database, name: str) -> Site | None:
    """The site of that name, in any letter case."""
    return next(map(_site, list(db.query("SELECT * FROM sites WHERE name = ?", [name]))), None)


def save(db: Database, site: Site) -> Site:
    """Add a new site or update a stored one."""
    row = {key: json.dumps(value) if key in _AS_JSON else value for key, value in asdict(site).items() if key != "id"}
    with transaction(db):
        if (namesake := find(db, site.name)) and namesake.id != site.id:
            raise TempcastError(f"There is already a site named {namesake.name}. Choose another name.")
        if site.id:
            db.table("sites").update(site.id, row)
            return site
        return replace(site, id=db.table("sites").insert(row).last_rowid or 0)


def remove(db: Database, site: Site) -> None:
    """Delete a site with its history, guidance, models and forecasts."""
    db.execute("DELETE FROM sites WHERE id = ?", [site.id])


def _site(row: dict[str, Any]) -> Site:
    origin, thresholds, models, watched, excluded = (json.loads(row.pop(key)) for key in _AS_JSON)
    return Site(
        **row,
        origin=origin and Origin(**origin),
        thresholds=Thresholds(**thresholds),
        models=tuple(models),
        watched=tuple(watched),
        excluded=tuple(map(tuple, excluded)),
    )
