"""One hourly history from the readings of several tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.arrays import Ints
from tempcast.core.clock import HOUR
from tempcast.core.history import History
from tempcast.core.raw_readings import RawReadings
from tempcast.sources.hourly import TOLERANCE, nearest_hour, to_hourly, usual_step
from tempcast.sources.table.readings import Readings

_SAME = 1e-3  # °C


@dataclass(frozen=True)
class Series:
    history: History
    edges: Ints  # hours whose nearest reading may lie just outside the tables
    disagreements: int = 0  # hours in which a later table overruled an earlier one

    def over(self, held: History) -> History:
        """This series as it should be written over one that spans the same hours."""
        new = self.history
        yields = np.isin(new.hours, self.edges)[:, None] & ~np.isnan(held.values)
        # An export gives a late reading the time of its hour. Coming back, it must not lose its mark.
        late = new.late | (held.late & (np.abs(new["t2m"] - held["t2m"]) < _SAME))
        return replace(new, values=np.where(yields, np.nan, new.values), late=late)


def join(tables: Sequence[Readings], earlier: RawReadings) -> Series:
    """Where tables overlap, the later one wins. `earlier` readings complete the hours in which they start and end."""
    parts = [part for part in (_series(table, earlier) for table in tables) if len(part.history)]
    start, end = min(part.history.start for part in parts), max(part.history.end for part in parts)
    history, disagreements = History.blank(start, end), 0
    for part in parts:
        held = history.between(part.history.start, part.history.end)
        new = part.over(held)
        overlay(history, new)
        disagreements += int((np.abs(new["t2m"] - held["t2m"]) > _SAME).sum())
    seconds = np.concatenate([table.seconds for table in tables])
    # A logger's consecutive files each hold a part of the rain of the hour between them.
    if len(tables) > 1 and all("tp" in table.columns for table in tables):
        rain = to_hourly(seconds, {"tp": np.concatenate([table.columns["tp"] for table in tables])})
        np.copyto(history["tp"], rain.between(start, end)["tp"], where=np.isnan(history["tp"]))
    edges = np.concatenate([part.edges for part in parts])
    return Series(history, np.intersect1d(edges, nearest_hour(np.array([seconds.min(), seconds.max()]))), disagreements)


def overlay(history: History, new: History) -> None:
    """Write new values into a history that spans them. A gap erases nothing."""
    rows, given = slice(new.start - history.start, new.end + 1 - history.start), ~np.isnan(new.values)
    np.copyto(history.values[rows], new.values, where=given)
    np.copyto(history.late[rows], new.late, where=given[:, 0])
    np.copyto(history.provisional[rows], new.provisional, where=given[:, 0])


def _series(table: Readings, earlier: RawReadings) -> Series:
    seconds, columns = table.seconds, table.columns
    first, last = int(seconds.min()), int(seconds.max())
    distance = np.maximum(first - earlier.instants, earlier.instants - last)
    if len(beside := earlier.where((distance > 0) & (distance <= 2 * HOUR))):
        seconds = np.concatenate([beside.instants, seconds])
        columns = {variable: np.concatenate([beside[variable], values]) for variable, values in columns.items()}
    history = to_hourly(seconds, columns)
    history = history.between(max(history.start, (first + TOLERANCE) // HOUR), min(history.end, -(-last // HOUR)))
    provisional = np.isin(history.hours, nearest_hour(table.seconds[table.provisional]))
    return Series(replace(history, provisional=provisional), _edges(seconds))


def _edges(seconds: Ints) -> Ints:
    ends = np.array([seconds.min(), seconds.max()])
    hours = nearest_hour(ends)
    return np.extract((ends - hours * HOUR) * (1, -1) > usual_step(seconds) / 2, hours)
