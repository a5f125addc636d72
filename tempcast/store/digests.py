"""Telling cheaply whether a site's data has changed."""

from tempcast.core.clock import Hour
from tempcast.core.history import VARIABLES
from tempcast.core.site import Site
from tempcast.store.database import Database


def checksums(db: Database, site: Site, history_from: Hour, guidance_from: Hour) -> list[float]:
    """Counts and sums that move when any value from those hours on is added or replaced.

    A block of guidance is never changed, only replaced by one with a new id.
    """
    readings = ", ".join(f"total({name} * (1 + hour % 97))" for name in (*VARIABLES, "provisional"))
    query = f"""SELECT * FROM
        (SELECT count(*), {readings} FROM history WHERE site_id = :site AND prompt IN (0, 1) AND hour >= :history),
        (SELECT count(*), total(id) FROM guidance_blocks WHERE site_id = :site AND last >= :guidance)"""
    return list(db.execute(query, {"site": site.id, "history": history_from, "guidance": guidance_from}).fetchone())
