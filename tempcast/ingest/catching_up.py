"""Giving an hour its reading once the hour has come. A reading from 01:50 waits among the recent ones until 02:00."""

from tempcast.core import clock
from tempcast.core.history import VARIABLES, History
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Site
from tempcast.sources.hourly import to_hourly
from tempcast.store import history, imports, recent_readings
from tempcast.store.database import Database


def catch_up(db: Database, site: Site) -> None:
    due = due_hours(db, site, recent_readings.load(db, site))
    if len(due.observed):
        with imports.continuing(db, site):
            history.save(db, site, due)


def due_hours(db: Database, site: Site, recent: RawReadings) -> History:
    """The hours up to now that the recent readings give, after the last one that is stored."""
    hourly = to_hourly(recent.instants, {variable: recent[variable] for variable in VARIABLES})
    stored = history.span(db, site)
    first = max(hourly.start, stored[1] + 1) if stored else hourly.start
    return hourly.between(first, min(hourly.end, clock.current_hour()))
