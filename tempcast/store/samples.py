"""Looking up single hours of a site's history, however long it is."""

import json

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.site import Site
from tempcast.store.database import Database


def t2m_at(db: Database, site: Site, hours: Ints) -> Floats:
    """As stored, and NaN where there is none."""
    query = """SELECT t2m FROM json_each(?) LEFT JOIN history ON site_id = ? AND prompt = 0 AND hour = value
        ORDER BY key"""
    return np.array(db.execute(query, [json.dumps(hours.tolist()), site.id]).fetchall(), float).reshape(-1)
