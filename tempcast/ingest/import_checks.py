"""Whether imported values belong in a site's history: the same source, place, logger and unit."""

import logging
from collections.abc import Sequence

import numpy as np

from tempcast.core import quality
from tempcast.core.answers import Answers, Logger
from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY, HOUR, YEAR
from tempcast.core.errors import TempcastError
from tempcast.core.site import Origin, Site, distance_km, wrap_longitude
from tempcast.sources.table.questions import Question
from tempcast.sources.table.readings import Readings
from tempcast.store import history
from tempcast.store.database import Database

_ELSEWHERE_KM = 50  # a reanalysis names its cell, which is nearer than this
_SAME_CELL_KM = 1
_FAR, _NEAR = 10, 4  # °C outside the range of the stored readings around a file's start
_BREAK = 20  # degrees from one reading to the next, and from day to day, which only a fault or a new unit makes
_AFTERNOON = 8  # °C that a few hours can be warmer than their day
_ROWS_JUDGED = 20_000
# By latitude, a little more than the warmest that a whole day gets in midwinter and in midsummer.
_LATITUDES, _WINTER, _SUMMER = (15, 30, 40, 50, 65, 90), (42, 31, 25, 21, 18, 15), (45, 45, 42, 36, 31, 22)

log = logging.getLogger(__name__)


def check_origin(held: Origin | None, new: Origin | None) -> None:
    if not (held and new):
        return
    # Grid files name their product more or less exactly, so there the cell decides.
    if held.distance_km is not None and new.distance_km is not None:
        same = abs(held.distance_km - new.distance_km) <= _SAME_CELL_KM
    else:
        same = held.description == new.description
    if not same:
        raise TempcastError(
            f"The site's history is from {held.description}, and {new.description} would blur its scores. "
            "Use a new --site."
        )


def check_place(site: Site, place: tuple[float, float], *, insisted: bool) -> None:
    km = distance_km(site.latitude, site.longitude, place[0], wrap_longitude(place[1]))
    if km > _ELSEWHERE_KM:
        fact = f"for {place[0]:g}, {place[1]:g}, which is {km:,.0f} km from {site.name}"
        if not insisted:
            raise TempcastError(f"it is {fact}. Use a new --site, or insist by giving the site's --lat and --lon.")
        log.warning("A file says that it is %s.", fact)


def check_logger(site: Site, known: Sequence[Logger], new: Logger) -> None:
    compared = {logger: same for logger in known if (same := new.matches(logger)) is not None}
    if compared and not any(compared.values()):
        raise TempcastError(
            f"it is from another logger ({new}) than the readings of {site.name} ({[*compared][-1]}). "
            "Import it to a --site of its own. If it has replaced the old logger, import it once with --new-logger."
        )


def check_unit(db: Database, site: Site, table: Readings, *, answered: bool) -> None:
    """Ask for the unit if nothing in the file states it, and the temperatures fit the other one from the start.

    A file that goes bad part-way is let in, as quality control can then set that part aside.
    """
    unit = table.unit.spelling if table.unit else None
    if table.unit_stated or unit not in ("degC", "degF"):
        return
    hours, medians, whole = _opening_days(table)
    if unit == "degC":
        other, other_name, in_other = "degF", "°F", (medians - 32) / 1.8
    else:
        other, other_name, in_other = "degC", "°C", medians * 1.8 + 32
    around = quality.screened(history.load(db, site, hours[0] - quality.REACH, hours[0] + 2 * DAY))["t2m"]
    around = around[~np.isnan(around)]
    off, other_off = (_outside(float(values[0]), around) for values in (medians, in_other))
    too_warm = medians > _warmest_day(site.latitude, hours) + _AFTERNOON * ~whole
    if off > _FAR and other_off <= _NEAR:
        cause = f"are {off:.0f} °C off the stored ones"
    elif unit == "degC" and not answered and off > _NEAR and too_warm.mean() > 1 / 3 and medians.max() < 130:
        cause = "are too warm for this place and season"
    else:
        return
    raise Question(
        f"in {table.unit}, its temperatures {cause}, but they would fit in {other_name}. "
        "Say which unit they are in, with --unit t2m=degC or --unit t2m=degF.",
        Answers(units={"t2m": other}),
    )


def _opening_days(table: Readings) -> tuple[Ints, Floats, Mask]:
    """For each day before the first break: its first hour, its median, and whether it has half its hours."""
    t2m, every = table.columns["t2m"], 1 + len(table.seconds) // _ROWS_JUDGED
    known = np.flatnonzero(~np.isnan(t2m))[::every]
    known = known[np.argsort(table.seconds[known], kind="stable")]
    hours = table.seconds[known] // HOUR
    starts = np.unique((hours - hours[0]) // DAY, return_index=True)[1]
    medians = np.array([np.sort(day)[(len(day) - 1) // 2] for day in np.split(t2m[known], starts[1:])])
    whole = np.maximum.reduceat(hours, starts) - hours[starts] >= DAY // 2
    leaps = np.maximum.reduceat(np.abs(np.diff(t2m[known], prepend=t2m[known[0]])), starts) > _BREAK
    breaks = (np.abs(np.diff(medians)) > _BREAK) & (leaps[:-1] | leaps[1:])
    days = 1 + int(np.argmax(np.append(breaks, True)))
    return hours[starts][:days], medians[:days], whole[:days]


def _outside(value: float, stored: Floats) -> float:
    return float(abs(value - np.clip(value, stored.min(), stored.max()))) if len(stored) else np.inf


def _warmest_day(latitude: float, hours: Ints) -> Floats:
    winter, summer = (np.interp(abs(latitude), _LATITUDES, warmest) for warmest in (_WINTER, _SUMMER))
    wintry = np.cos(2 * np.pi * (hours - 15 * DAY) / YEAR) * (1 if latitude >= 0 else -1)
    return np.asarray((summer + winter - wintry * (summer - winter)) / 2)
