"""From a wall clock to UTC, across the clock changes."""

from datetime import timedelta, tzinfo

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, HOUR
from tempcast.core.errors import TempcastError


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
        raise TempcastError(
            f"line {lines[row]} has {times[row]:%Y-%m-%d %H:%M}, which did not exist in {zone}. "
            f"A logger that keeps one clock all year needs a fixed offset, such as {_fixed(zone, times[row])}."
        )
    earlier, later = np.sort([reading.as_unit("s").asi8 for reading in readings], axis=0).astype(float)
    if standard_time and (wall - earlier != _winter_offset(zone, times[-1]).total_seconds()).any():
        raise TempcastError(f"it is on standard time all year, and {zone} is not. Use {_fixed(zone, times[-1])}.")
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


def _winter_offset(zone: tzinfo, near: pd.Timestamp) -> timedelta:
    return min(pd.Timestamp(near.year, month, 15, 12, tz=zone).utcoffset() or timedelta() for month in (1, 7))


def _fixed(zone: tzinfo, near: pd.Timestamp) -> str:
    minutes = _winter_offset(zone, near) // timedelta(minutes=1)
    return f"--tz {'-' if minutes < 0 else '+'}{abs(minutes) // 60:02d}:{abs(minutes) % 60:02d}"
