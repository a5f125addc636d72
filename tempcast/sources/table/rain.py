"""Rain, which tables give as the amount since the last row, as an hour's total, or as a counter."""

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.sources.hourly import usual_step
from tempcast.sources.table import names
from tempcast.sources.table.measures import Measure, measure_if_clear
from tempcast.sources.table.rows import Rows

_SLACK = 5  # minutes that a routine report may be off its usual time
_WET_STEPS = 20  # after which showers would have eased many times
_RARELY = 0.15


def read_rain(rows: Rows, seconds: Ints) -> Floats | None:
    """Amounts that add up to each hour's rain, and NaN in the rows that would count some of it twice."""
    if not (rain := measure_if_clear(rows, "tp")):
        return None
    from_grid = any(column.words == "valid time" for column in rows.columns)
    if rain.column.words == "tp" and not from_grid:  # the plain table says what it holds
        return rain.values
    hourly = rain.unit.hourly or rain.column.says(names.HOURLY_RAIN)
    amounts = _one_an_hour(seconds, rain.values) if hourly else rain.values
    doubt = _doubt(rain, seconds, amounts, hourly=hourly)
    if from_grid and not (rain.column.stated or "tp" in rows.answers.units):
        doubt = "may still be in metres, as Copernicus gives it. Say --unit tp=m or --unit tp=mm"
    if doubt:
        del rows.used["tp"]
        rows.notes.append(f"tp was left out: {rain.column.header!r} {doubt}.")
        return None
    return amounts


def _doubt(rain: Measure, seconds: Ints, amounts: Floats, *, hourly: bool) -> str | None:
    known = amounts[np.argsort(seconds, kind="stable")]
    known = known[~np.isnan(known)]
    changes = np.diff(known)[known[:-1] > 0]
    if len(changes) >= _WET_STEPS and (changes < 0).mean() < _RARELY and changes.any():
        return "is a running total, not the rain of each step"
    if not hourly and usual_step(seconds) > 1.1 * HOUR:
        return "covers more than an hour in each row"
    if rain.column.says(names.UNMEASURED_RAIN) and not known.any():
        return "is always zero, as at airports that do not measure rain"
    return None


def _one_an_hour(seconds: Ints, totals: Floats) -> Floats:
    """Keep the total that closes each hour. At an airport that is the routine report, not a special one after it."""
    known = np.flatnonzero(~np.isnan(totals))
    hours, early = -(-seconds[known] // HOUR), -seconds[known] % HOUR // 60
    counts = np.bincount(early, minlength=60)
    miss = np.abs(early - np.argmax(counts >= 0.8 * counts.max()))
    order = np.lexsort((miss, hours))
    closest = order[np.unique(hours[order], return_index=True)[1]]
    closing = known[closest[miss[closest] <= _SLACK]]
    amounts = np.full(len(totals), np.nan)
    amounts[closing] = totals[closing]
    return amounts
