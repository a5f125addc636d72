"""What a site remembers of each layout of table."""

import json
from dataclasses import asdict
from typing import Any

from tempcast.core.answers import Answers, Layout, Logger
from tempcast.core.site import Site
from tempcast.store.database import Database, select, upsert

_AS_JSON = ("columns", "units")


def load(db: Database, site: Site) -> dict[str, Layout]:
    return {row["layout"]: _layout(row) for row in select(db, "SELECT * FROM layouts WHERE site_id = ?", [site.id])}


def save(db: Database, site: Site, name: str, layout: Layout) -> None:
    answers = {key: json.dumps(value) if key in _AS_JSON else value for key, value in asdict(layout.answers).items()}
    row = {"head": layout.head, "unit": layout.unit, **asdict(layout.logger), **answers}
    upsert(db, "layouts", {"site_id": site.id, "layout": name, **row})


def _layout(row: dict[str, Any]) -> Layout:
    answers = {key: json.loads(row[key]) if key in _AS_JSON else row[key] for key in Answers.__dataclass_fields__}
    return Layout(Answers(**answers), row["head"], row["unit"], Logger(row["title"], row["serial"]))
