"""The sentences that lead a forecast, shared by the terminal, the pages and the alerts."""

from collections.abc import Sequence
from datetime import timedelta

from tempcast.core.clock import HOUR, Hour, Instant, to_datetime
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.core.units import Unit
from tempcast.verification.recent import RECENT_DAYS, RecentScore

MOST_LISTED = 10

_WORTH_DETAIL = 0.05  # a chance of frost or heat from which its timing is given


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def few(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - MOST_LISTED
    return [*lines[:MOST_LISTED], *[f"and {rest:,} more"] * (rest > 0)]


def percent(chance: float) -> str:
    """No forecast is certain, so never 0% or 100%."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def degrees(celsius: float, unit: Unit) -> str:
    return f"{round(unit.temperature(celsius), 1) + 0.0:.1f}"


def clock_time(hour: Hour, site: Site) -> str:
    return f"{to_datetime(hour, site.clock):%H:%M}"


def period_name(peak: Peak, site: Site, now: Instant | None = None) -> str:
    """Such as "Tonight's low". Without `now`, as for a hindcast, the period is named by its date."""
    # A period that has begun is cut short at its start, so its end tells which day it belongs to.
    day = to_datetime(peak.end - 12 if peak.kind == "low" else peak.end - 6, site.clock).date()
    if now is not None:
        today = to_datetime(now // HOUR, site.clock).date()
        if peak.start * HOUR <= now + HOUR and peak.end * HOUR > now and not peak.whole:
            return f"Rest of {'tonight' if peak.kind == 'low' else 'today'}, {peak.kind}"
        for days, low, high in ((0, "Tonight's", "Today's"), (1, "Tomorrow night's", "Tomorrow's")):
            if day == today + timedelta(days):
                return f"{low if peak.kind == 'low' else high} {peak.kind}"
    name = f"{day:%a} {day.day} {day:%b}{' night' if peak.kind == 'low' else ''}"
    return f"{name}, {peak.kind}" if peak.whole else f"Rest of {name}, {peak.kind}"


def headline(peak: Peak, site: Site, unit: Unit, now: Instant | None = None) -> str:
    """The extreme, its 80% range, and its chance of frost or heat."""
    value, low, high = (degrees(celsius, unit) for celsius in (peak.t2m, peak.q10, peak.q90))
    lead = (
        f"{period_name(peak, site, now)}: {value} {unit.symbol} ({low} to {high}) near {clock_time(peak.hour, site)}."
    )
    return " ".join(filter(None, [lead, odds(peak, site, unit), conditions(peak, unit)]))


def odds(peak: Peak, site: Site, unit: Unit) -> str:
    what, side = ("frost", "below") if peak.kind == "low" else ("heat", "above")
    threshold = f"{round(unit.temperature(peak.threshold), 1) + 0.0:g} {unit.symbol}"
    sentence = f"Chance of {what} ({threshold} or {side}): {percent(peak.chance)}"
    if peak.chance < _WORTH_DETAIL:
        return f"{sentence}."
    return f"{sentence}, likely from {clock_time(peak.onset, site)}; expect {peak.hours_beyond:.1f} h of it."


def conditions(peak: Peak, unit: Unit) -> str:
    """Wind and dew point at the coldest hour, which decide whether fans or sprinklers can work."""
    known = [
        *([] if peak.wind is None else [f"wind {peak.wind:.1f} m/s"]),
        *([] if peak.d2m is None else [f"dew point {degrees(peak.d2m, unit)} {unit.symbol}"]),
    ]
    return f"Guidance then: {', '.join(known)}." if known and peak.kind == "low" else ""


def recent_record(score: RecentScore, unit: Unit) -> str:
    hours = counted(score.hours, "provisional hour" if score.provisional else "hour")
    error, bias = unit.difference(score.mae), unit.difference(score.bias)
    return (
        f"In the last {RECENT_DAYS} days {score.model} was off by {error:.1f} {unit.symbol} on average, over {hours}, "
        f"with a bias of {bias:+z.1f}."
    )
