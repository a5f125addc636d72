"""Sums over stretches of the past. They can always be worked out again, and the store drops any that go out of date."""

import io
import json
import math
from typing import Any

import numpy as np

from tempcast.core.clock import Hour
from tempcast.core.site import Site
from tempcast.store.database import Database

type Period = tuple[Hour, Hour]


def load(db: Database, site: Site, topic: str, period: Period, basis: str) -> Any:
    """What was saved for exactly this period and basis, or None."""
    query = "SELECT facts, arrays FROM tallies WHERE site_id = ? AND topic = ? AND first = ? AND last = ? AND basis = ?"
    if not (row := db.execute(query, [site.id, topic, *period, basis]).fetchone()):
        return None
    stream = io.BytesIO(row[1])

    def array(about: dict[str, Any]) -> np.ndarray:
        dtype = np.dtype(about["dtype"])
        return np.frombuffer(stream.read(math.prod(about["shape"]) * dtype.itemsize), dtype).reshape(about["shape"])

    return json.loads(row[0], object_hook=array)


def save(db: Database, site: Site, topic: str, period: Period, basis: str, read: Period, contents: Any) -> None:
    """`contents` is made of lists, plain values and arrays. `read` covers every hour that it depends on."""
    stream = io.BytesIO()

    def about(array: np.ndarray) -> dict[str, Any]:
        stream.write(array.tobytes())
        return {"dtype": array.dtype.str, "shape": array.shape}

    facts, key = json.dumps(contents, default=about, separators=(",", ":")), [site.id, topic, *period]
    db.execute("DELETE FROM tallies WHERE site_id = ? AND topic = ? AND last >= ? AND first <= ?", key)
    db.execute("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*key, *read, basis, facts, stream.getvalue()])
