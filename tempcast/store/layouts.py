"""The answers that a site remembers for each layout of table."""

import json
from dataclasses import asdict

from tempcast.core.answers import Answers
from tempcast.core.site import Site
from tempcast.store.database import Database, select, upsert

_AS_JSON = ("columns", "units")


def load(db: Database, site: Site) -> dict[str, Answers]:
    rows = select(
        db, "SELECT layout, tz, dates, station, columns, units, sheet FROM layouts WHERE site_id = ?", [site.id]
    )
    return {row.pop("layout"): Answers(**row | {key: json.loads(row[key]) for key in _AS_JSON}) for row in rows}


def save(db: Database, site: Site, layout: str, answers: Answers) -> None:
    row = {key: json.dumps(value) if key in _AS_JSON else value for key, value in asdict(answers).items()}
    upsert(db, "layouts", {"site_id": site.id, "layout": layout, **row})
