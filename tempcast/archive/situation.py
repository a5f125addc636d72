"""Reading where a site stands now: its forecast, its newest readings, and what is usual for it."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

import numpy as np

from tempcast.archive.inputs import LOOK_BACK, Present
from tempcast.archive.served import LONGEST_FRESH, served, stale_at
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.arrays import carry_forward
from tempcast.core.clock import DAY, HOUR, Hour, Instant
from tempcast.core.periods import LOW
from tempcast.core.quality import LIMITS
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.situation import Prospect, Reading, Sensed, Situation
from tempcast.core.summary import Issued
from tempcast.engine.situating import situate
from tempcast.store import credits, forecasts, recent_readings, servings
lazy from tempcast.engine.alerting import SPELL, SPELL_CHANCE

_MISSED_READINGS = 3  # in a row, that make a silence
_FEWEST_WAITS = 3  # between uploads, to tell how often they come
_A_DAY, _SAME_TIME, _CLOCKS_DIFFER = DAY * HOUR, 2 * HOUR, 300  # seconds
_LIMITS = LIMITS["t2m"]


def situation(
    workspace: Workspace, site: Site, issued: Issued | None = None, sensed: Sensed | None = None
) -> Situation:
    """With the served forecast, or with another. A hindcast is seen from its own hour.

    Whoever has just forecast can pass on what it `sensed`, to save reading that again.
    """
    hindcast = issued if issued and issued.forecast.run.kind == "hindcast" else None
    now = hindcast.made_at if hindcast else clock.now()
    readings, doubts = sensed or sense(Present(workspace, site, now=now))
    owed = credits.of(workspace.db, site)
    if hindcast:
        return replace(situate(site, now, hindcast, readings, doubts), credits=owed)
    silent_after = _silent_after(workspace, site, readings, now) if site.has_thermometer and readings else None
    stale = issued.made_at + LONGEST_FRESH if issued else stale_at(workspace, site)
    live = situate(site, now, issued or served(workspace, site), readings, doubts, stale, silent_after)
    return replace(live, credits=owed)


def sense(present: Present) -> Sensed:
    record, now = present.record, present.now
    return Sensed(_readings(present.workspace, record, present.last_stored, now), record.told_doubts(now // HOUR))


def spell_before(workspace: Workspace, now: Situation, prospect: Prospect) -> float | None:
    """If the last nights or days were all nearly certain to pass the threshold, the extreme of them all.

    A crop can be lost on any night of a freeze, so for a site with one, no frost is just more of the same.
    """
    if not now.issued or (now.site.crop and prospect.period is LOW):
        return None
    period, ends = prospect.period, [prospect.end - DAY * back for back in range(1, SPELL + 1)]
    found = forecasts.load(workspace.db, now.site, now.issued.forecast.run, ends[-1] - 2 * DAY, ends[0]).extremes
    last_word = {int(each["end"]): each for each in found[found["kind"] == period.kind]}
    if not all(end in last_word and last_word[end]["chance"] >= SPELL_CHANCE for end in ends):
        return None
    return float(period.extreme(np.array([last_word[end]["t2m"] for end in ends])))


def _readings(workspace: Workspace, record: Record, last: Hour, now: Instant) -> tuple[Reading, ...]:
    """Every possible reading that the user has not excluded: at its own instant where that is known, else hourly."""
    site, hours = record.site, np.arange(last - LOOK_BACK, last + 1)
    trusted, stored = record.truth.t2m_at(hours), record.history.t2m_at(hours)
    at, t2m, is_trusted = hours * HOUR, np.where(np.isnan(trusted), stored, trusted), np.isfinite(trusted)

    raw = recent_readings.load(workspace.db, site, int(at[0]))
    raw = raw.where((raw.instants <= now + _CLOCKS_DIFFER) & np.isfinite(raw["t2m"]))
    # A reading between hours is trusted if the hours around it are, and it is no leap from them.
    nearest = np.minimum((raw.instants + HOUR // 2) // HOUR - hours[0], LOOK_BACK)
    leap = np.abs(raw["t2m"] - carry_forward(trusted)[0][nearest]) > _LIMITS.spike
    raw_trusted = (is_trusted | np.isnan(stored))[nearest] & ~leap
    hourly = ~np.isin(np.arange(len(hours)), nearest)
    columns = ((at, raw.instants), (t2m, raw["t2m"]), (is_trusted, raw_trusted))
    at, t2m, is_trusted = (np.append(of_hours[hourly], of_raw) for of_hours, of_raw in columns)
    every = zip(at.tolist(), record.as_meant(at, t2m).tolist(), is_trusted.tolist(), strict=True)
    return tuple(
        Reading(at, t2m, is_trusted)
        for at, t2m, is_trusted in sorted(every)
        if _LIMITS.lowest <= t2m <= _LIMITS.highest
        and not any(first * HOUR <= at < (end + 1) * HOUR for first, end in site.excluded)
    )


def _silent_after(workspace: Workspace, site: Site, readings: Sequence[Reading], now: Instant) -> int:
    """A few missed readings, on top of the age that the newest one usually has at this time of day."""
    steps = sorted(np.diff([each.at for each in readings]).tolist()) or [HOUR]
    ages: dict[int, int] = {}  # for each earlier day
    for each in servings.recent(workspace.db, site):
        days, offset = divmod(now - each.made_at + _SAME_TIME, _A_DAY)
        if days and offset <= 2 * _SAME_TIME and each.reading_at and each.reading_at + HOUR <= readings[-1].at:
            ages[days] = max(ages.get(days, 0), each.made_at - each.reading_at)
    waits = np.diff(recent_readings.arrivals(workspace.db, site))
    is_read_out_daily = len(waits) >= _FEWEST_WAITS and np.median(waits) > 0.8 * _A_DAY
    usual_age = median_low(ages.values()) if ages else _A_DAY * bool(is_read_out_daily)
    # A sensor that reports only changes often rests for long. One or two outages do not make that usual.
    long_step = steps[max(len(steps) - 3, 0)]
    return usual_age + max(_MISSED_READINGS * median_low(steps), 3 * long_step // 2, HOUR)
