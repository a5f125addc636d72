"""Merging what an import has read into a site's history and its recent readings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tempcast.core import quality
from tempcast.core.clock import HOUR
from tempcast.core.history import VARIABLES, History
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Site
from tempcast.results.imported import Imported
from tempcast.sources.hourly import nearest_hour
from tempcast.sources.table.readings import Readings
from tempcast.sources.table.series import Series, overlay
from tempcast.store import history, recent_readings
from tempcast.store.database import Database


def merge(db: Database, site: Site, series: Series, tables: Sequence[Readings], watched_file: str | None) -> Imported:
    """Store the hours, and the last days of the tables that they were made from.

    The values of a watched file yield to corrections and undos.
    """
    read = series.history
    start, end = read.start - quality.REACH, read.end + quality.REACH
    held = history.load(db, site, start, end).between(start, end)
    before = held.between(read.start, read.end)
    new, notes = series.over(before), []
    withheld = np.zeros(new.values.shape, bool)
    if watched_file and (withheld := history.superseded(db, site, new, watched_file)).any():
        new = replace(new, values=np.where(withheld, np.nan, new.values))
        notes.append(
            f"{watched_file}: left out {withheld.any(axis=1).sum():,} hours whose values were corrected "
            "or undone. To take them, import the file by hand."
        )
    # An hour after the newest reading was only waiting for a nearer one, so replacing its value is no news.
    recent = recent_readings.load(db, site)
    settled = new.hours * HOUR <= (recent.instants[-1] if len(recent) else np.inf)
    overruled = int((history.differs(before, new).any(axis=1) & settled).sum())

    saved = history.save(db, site, new, watched_file=watched_file)
    for raw in map(_last_days, tables):
        wanted = ~np.isin(nearest_hour(raw.instants), new.hours[withheld[:, 0]])
        recent_readings.save(db, site, raw.where(wanted))
    overlay(held, new)
    known = ~np.isnan(read.values)
    return Imported(
        site,
        hours=read.hours[known.any(axis=1)],
        added=saved.added,
        replaced=saved.replaced,
        variables=tuple(variable for column, variable in enumerate(VARIABLES) if known[:, column].any()),
        flagged=_flagged(held),
        overruled=overruled,
        notes=notes,
    )


def _last_days(table: Readings) -> RawReadings:
    kept = table.seconds >= table.seconds.max() - recent_readings.KEPT
    return RawReadings.of(table.seconds[kept], {variable: values[kept] for variable, values in table.columns.items()})


def _flagged(with_margins: History) -> dict[tuple[str, quality.Flag], int]:
    flags = quality.flags(with_margins)[quality.REACH : -quality.REACH]
    return {
        (variable, flag): count
        for column, variable in enumerate(VARIABLES)
        for flag in quality.Flag
        if flag and (count := int((flags[:, column] == flag).sum()))
    }
