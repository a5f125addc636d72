"""A site's readings of the last few days with their exact instants, for what cannot wait for the next hour."""

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Ints
from tempcast.core.clock import DAY, EARLIEST, HOUR, Instant
from tempcast.core.history import VARIABLES
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Site
from tempcast.store.database import Database, transaction

# Counted back from the newest reading, so that a dead sensor's last days still show how often it used to report.
KEPT = 4 * DAY * HOUR

_DECIMALS = 4
_VARIABLES = ", ".join(VARIABLES)


def load(db: Database, site: Site, since: Instant = EARLIEST * HOUR) -> RawReadings:
    """As they came: neither quality control nor the site's excluded periods have been applied."""
    query = f"SELECT taken_at, {_VARIABLES} FROM recent_readings WHERE site_id = ? AND taken_at >= ? ORDER BY taken_at"
    rows = np.array(db.execute(query, [site.id, int(since)]).fetchall(), float).reshape(-1, 1 + len(VARIABLES))
    return RawReadings(rows[:, 0].astype(np.int64), rows[:, 1:])


def arrivals(db: Database, site: Site) -> Ints:
    """When new temperatures reached the store, oldest first. A logger that is read out daily arrives once a day."""
    query = "SELECT DISTINCT received_at FROM recent_readings WHERE site_id = ? AND t2m IS NOT NULL ORDER BY 1"
    return np.array(db.execute(query, [site.id]).fetchall(), np.int64).ravel()


def save(db: Database, site: Site, readings: RawReadings) -> None:
    """Merge readings into the stored ones. A new value wins, and a gap erases nothing.

    Stored readings that lie between new ones, within half an hour of one, have been corrected by them and go.
    """
    if not len(readings):
        return
    merged = ", ".join(f"coalesce(excluded.{name}, {name})" for name in VARIABLES)
    with transaction(db):
        (held,) = db.execute("SELECT max(taken_at) FROM recent_readings WHERE site_id = ?", [site.id]).fetchone()
        # Instants from a wrong clock must not push out the real ones.
        oldest = min(max(int(readings.instants[-1]), held or EARLIEST * HOUR), clock.now()) - KEPT
        new = readings.where(readings.instants >= oldest)
        stored = load(db, site, oldest).instants
        stored = stored[(stored > readings.instants[0]) & (stored < readings.instants[-1])]
        after = np.searchsorted(readings.instants, stored)
        nearest = np.minimum(readings.instants[after] - stored, stored - readings.instants[after - 1])
        corrected = stored[(nearest > 0) & (nearest <= HOUR // 2)]
        statement = f"DELETE FROM recent_readings WHERE site_id = {site.id} AND taken_at = ?"
        db.executemany(statement, zip(corrected.tolist()))
        db.executemany(
            f"INSERT INTO recent_readings VALUES ({site.id}, ?, {clock.now()}{', ?' * len(VARIABLES)})"
            f" ON CONFLICT DO UPDATE SET ({_VARIABLES}) = ({merged}) WHERE ({_VARIABLES}) IS NOT ({merged})",
            zip(new.instants.tolist(), *new.values.round(_DECIMALS).T.tolist(), strict=True),
        )
        db.execute("DELETE FROM recent_readings WHERE site_id = ? AND taken_at < ?", [site.id, oldest])
