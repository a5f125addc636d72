"""Small JSON notes that one run leaves for the next: how far a fetch got, a site's import answers, alerts sent."""

import json
from collections.abc import Mapping
from typing import Any

from tempcast.core.site import Site
from tempcast.store.database import Database, transaction


def load(db: Database, site: Site | None, topic: str) -> dict[str, Any]:
    """A site's memo on a topic, or with no site the store's own."""
    row = db.execute("SELECT memo FROM memos WHERE site_id IS ? AND topic = ?", [site and site.id, topic]).fetchone()
    return json.loads(row[0]) if row else {}


def update(db: Database, site: Site | None, topic: str, changes: Mapping[str, Any]) -> None:
    with transaction(db):
        memo = load(db, site, topic)
        if (changed := memo | dict(changes)) != memo:
            key = [site and site.id, topic]
            db.execute("DELETE FROM memos WHERE site_id IS ? AND topic = ?", key)
            db.execute("INSERT INTO memos VALUES (?, ?, ?)", [*key, json.dumps(changed)])
