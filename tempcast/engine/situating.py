"""Setting a forecast beside the present: which night leads, and what the readings have already shown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.core.periods import HIGH, LOW, Period
from tempcast.core.site import Site
from tempcast.core.situation import Prospect, Reading, Situation
from tempcast.core.summary import Issued, Peak

_LEAD_IN = 4  # hours before a night or day in which a reading that crosses the threshold already belongs to it


def situate(
    site: Site,
    now: Instant,
    issued: Issued | None,
    readings: Sequence[Reading],
    doubts: Mapping[str, str],
    stale_at: Instant | None = None,
    silent_after: int | None = None,
) -> Situation:
    """`readings` are oldest first. `silent_after` is the age in seconds beyond which the newest is unusually old."""
    peaks = issued.summary.peaks if issued else ()
    # The forecast's own thresholds come first, so that an answer never mixes two.
    used = {period: site.thresholds.of(period) for period in (LOW, HIGH) if period.event not in site.muted}
    used |= {period: peak.threshold for period in used for peak in peaks if peak.kind == period.kind}
    newest = readings[-1] if readings else None
    is_silent = bool(newest and silent_after and now - newest.at > silent_after)
    prospects = [
        _measured(prospect, used[period], readings, is_silent) if period in used and site.has_thermometer else prospect
        for period in (LOW, HIGH)
        for prospect in _prospects(site, now, period, [peak for peak in peaks if peak.kind == period.kind])
    ]
    thresholds = {period.event: threshold for period, threshold in used.items()}
    return Situation(
        site, now, issued, stale_at, thresholds, sorted(prospects, key=lambda each: each.end), newest, is_silent, doubts
    )


def _prospects(site: Site, now: Instant, period: Period, peaks: Sequence[Peak]) -> Iterator[Prospect]:
    by_end, watched = {peak.end: peak for peak in peaks}, period.event not in site.muted
    starts = period.starts(now // HOUR - DAY, max([now // HOUR + DAY, *by_end]), site.solar_offset)
    ends = [end for start in starts if (end := start + period.length - 1) * HOUR >= now]
    has_tail = period.leads_until(ends[0], site.clock).timestamp() <= now
    for position, end in enumerate(ends, start=-has_tail):
        peak = by_end.get(end)
        alarming = watched and peak is not None and site.thresholds.is_alarming(peak.chance)
        yield Prospect(period, end, period.date_of(end, site.clock), position, peak, watched, alarming)


def _measured(prospect: Prospect, threshold: float, readings: Sequence[Reading], is_silent: bool) -> Prospect:
    """Add its first reading past the threshold, and since when the newest readings have been past it."""

    def is_past(reading: Reading) -> bool:
        return prospect.period.is_past(reading.t2m, threshold)

    start = prospect.start * HOUR
    # Before the period begins, a reading counts only if it crosses, because the last night's frost may linger.
    early = (
        now for before, now in pairwise(readings) if start - _LEAD_IN * HOUR <= now.at < start and not is_past(before)
    )
    past = list(filter(is_past, (*early, *(each for each in readings if each.at >= start))))
    if not past:
        return prospect
    unbroken = [] if is_silent else list(takewhile(is_past, (each for each in reversed(readings) if each.trusted)))
    since = unbroken[-1].at if unbroken and unbroken[0].at >= past[0].at else None
    return replace(prospect, crossing=next((each for each in past if each.trusted), past[0]), past_since=since)
