"""From a wall clock to UTC, across the clock changes."""

from datetime import datetime, timedelta, tzinfo

import numpy as np
import pandas as pd

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, HOUR, parse_zone
from tempcast.sources.table.questions import Question


def to_utc(wall: Floats, zone: tzinfo, lines: Ints, *, standard_time: bool = False) -> Floats:
    """NaN for a time in the hour that a clock repeats, unless the order of the rows shows which of the two it is.

    `standard_time` is whether the file says that its clock never changes.
    """
    if (offset := zone.utcoffset(None)) is not None:
        return wall - offset.total_seconds()
    times = pd.to_datetime(wall, unit="s")
    readings = [times.tz_localize(zone, np.full(len(wall), summer), "NaT") for summer in (True, False)]
    skipped = np.flatnonzero(readings[0].isna())
    if len(skipped):
        row = int(skipped[0])
        fixed = winter_offset(zone, times[row].year)
        raise Question(
            f"line {lines[row]} has {times[row]:%Y-%m-%d %H:%M}, which did not exist in {zone}. "
            f"A logger that keeps one clock all year needs a fixed offset, such as --tz {fixed}.",
            Answers(tz=fixed),
        )
    earlier, later = np.sort([reading.as_unit("s").asi8 for reading in readings], axis=0).astype(float)
    if standard_time:
        fixed = winter_offset(zone, times[-1].year)
        if (earlier != to_utc(wall, parse_zone(fixed), lines)).any():
            raise Question(f"it is on standard time all year, and {zone} is not. Use --tz {fixed}.", Answers(tz=fixed))
    repeated = np.flatnonzero(earlier != later)
    backwards = np.sign(np.diff(wall)).sum() < 0
    nights = wall[repeated] // (DAY * HOUR)
    for night in np.unique(nights):
        rows = repeated[nights == night][:: -1 if backwards else 1]
        second = _second_time_round(wall[rows])
        earlier[rows] = np.where(second, later[rows], earlier[rows]) if second.any() else np.nan
    return np.asarray(earlier)


def _second_time_round(wall: Floats) -> Mask:
    """A time is read for the second time if it has come before, or once the clock has stepped back."""
    return pd.Index(wall).duplicated() | np.logical_or.accumulate(np.diff(wall, prepend=wall[0]) < 0)


def winter_offset(zone: tzinfo, year: int) -> str:
    """The zone's standard time, such as -05:00."""
    offset = min(datetime(year, month, 15, tzinfo=zone).utcoffset() or timedelta() for month in (1, 7))
    minutes = offset // timedelta(minutes=1)
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02d}:{abs(minutes) % 60:02d}"
