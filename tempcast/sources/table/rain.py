"""Rain, which tables give as the amount of each step, the total of the last hour, a running total or a rate."""

import numpy as np

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.sources.hourly import usual_step
from tempcast.sources.table import names
from tempcast.sources.table.measures import Measure, measure_if_clear
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rows import Rows

KINDS = ("step", "hour", "total", "rate")

_SLACK = 5  # minutes that a routine report may be off its usual time
_WET_STEPS = 20  # after which showers would have eased many times
_RARELY = 0.15
_SHOWERS_JUDGED = 200
_ROUNDING = 0.15  # of a shower's largest value


def read_rain(rows: Rows, seconds: Ints) -> Floats | None:
    """Amounts that add up to each hour's rain, and NaN in the rows that would count some of it twice."""
    if not (rain := measure_if_clear(rows, "tp")):
        return None
    kind = rows.answers.rain or _stated_kind(rows, rain) or _kind_by_values(rows, rain, seconds)
    if doubt := _doubt(rows, rain, seconds, kind):
        if kind is None and "tp" in rows.typed.columns:
            raise Question(f"{rain.column.header!r} {doubt}.", *(Answers(rain=kind) for kind in KINDS))
        del rows.used["tp"]
        rows.notes.append(f"tp was left out: {rain.column.header!r} {doubt}.")
        return None
    match kind:
        case "hour":
            rows.used["tp"] += ", the total of the last hour"
            return _one_an_hour(seconds, rain.values)
        case "total":
            rows.used["tp"] += ", a running total"
            return _increases(seconds, rain.values)
        case "rate":
            rows.used["tp"] += ", a rate per hour"
            return rain.values * usual_step(seconds) / HOUR
    return rain.values


def _from_grid(rows: Rows) -> bool:
    return any(column.words == "valid time" for column in rows.columns)


def _stated_kind(rows: Rows, rain: Measure) -> str | None:
    if (rain.column.words == "tp" and not _from_grid(rows)) or rows.having("unit system"):
        return "step"  # the plain table and WeeWX define it so
    if rain.column.says(names.RAIN_RATE):
        return "rate"
    return "hour" if (rain.unit.hourly and not rain.column.stated) or rain.column.says(names.HOURLY_RAIN) else None


def _kind_by_values(rows: Rows, rain: Measure, seconds: Ints) -> str | None:
    """None where the values cannot tell."""
    order = np.argsort(seconds, kind="stable")
    known = rain.values[order][~np.isnan(rain.values[order])]
    if not known.any():
        return "step"  # all kinds agree on dry weather
    steps_an_hour = round(HOUR / usual_step(seconds))
    showers = _whole_showers(known) if steps_an_hour > 1 else []
    if 2 * sum(_is_last_hour(shower, steps_an_hour) for shower in showers) > len(showers):
        return "hour"
    if rain.unit.hourly:
        return "rate" if steps_an_hour > 1 else "hour"
    changes = np.diff(known)[known[:-1] > 0]
    if len(changes) > 2 and (changes < 0).mean() < _RARELY:
        return "total" if len(changes) >= _WET_STEPS else None
    # A rate looks just like the amounts of a wetter place, so here the name has to be a known one.
    known_name = rows.table.columns[rain.column.position].role == "tp"
    return "step" if (showers and known_name) or (steps_an_hour <= 1 and len(seconds) > 1) else None


def _whole_showers(values: Floats) -> list[Floats]:
    """Each wet run with the dry row before it and after it."""
    dry = np.flatnonzero(values == 0)
    ends = np.flatnonzero(np.diff(dry) > 1)[:_SHOWERS_JUDGED]
    return [values[dry[at] : dry[at + 1] + 1] for at in ends]


def _is_last_hour(shower: Floats, steps_an_hour: int) -> bool:
    """In a total of the last hour, whatever leaves it must have entered it an hour before."""
    changes = np.diff(shower)
    amounts = np.pad(changes, (0, -len(changes) % steps_an_hour)).reshape(-1, steps_an_hour).cumsum(axis=0)
    return bool(amounts.min() >= -_ROUNDING * shower.max())


def _doubt(rows: Rows, rain: Measure, seconds: Ints, kind: str | None) -> str | None:
    if _from_grid(rows) and not (rain.column.stated or "tp" in rows.answers.units):
        return "may still be in metres, as Copernicus gives it. Say --unit tp=m or --unit tp=mm"
    if kind is None:
        return (
            "could be the rain of each step, of the last hour, a running total or a rate. "
            f"Say which with --rain {'|'.join(KINDS)}"
        )
    if kind != "hour" and rain.column.words != "tp" and usual_step(seconds) > 1.1 * HOUR:
        return "covers more than an hour in each row"
    if rain.column.says(names.UNMEASURED_RAIN) and not np.nan_to_num(rain.values).any():
        return "is always zero, as at airports that do not measure rain"
    return None


def _increases(seconds: Ints, totals: Floats) -> Floats:
    """What a running total gained at each row. When it falls, it has started again from zero."""
    known = np.flatnonzero(~np.isnan(totals))
    known = known[np.argsort(seconds[known], kind="stable")]
    gains, gaps = np.diff(totals[known]), np.diff(seconds[known])
    gains = np.where(gains < 0, totals[known[1:]], gains)
    amounts = np.full(len(totals), np.nan)
    amounts[known[1:]] = np.where((gaps <= 1.5 * usual_step(seconds)) | (gains == 0), gains, np.nan)
    return amounts


def _one_an_hour(seconds: Ints, totals: Floats) -> Floats:
    """Keep the total that closes each hour. At an airport that is the routine report, not a special one after it."""
    known = np.flatnonzero(~np.isnan(totals))
    hours, early = -(-seconds[known] // HOUR), -seconds[known] % HOUR // 60
    counts = np.bincount(early, minlength=60)
    # Less than an hour of rows cannot show the usual minute.
    miss = np.abs(early - (np.argmax(counts >= 0.8 * counts.max()) if np.ptp(seconds) >= HOUR else 0))
    order = np.lexsort((miss, hours))
    closest = order[np.unique(hours[order], return_index=True)[1]]
    closing = known[closest[miss[closest] <= _SLACK]]
    amounts = np.full(len(totals), np.nan)
    amounts[closing] = totals[closing]
    return amounts
