"""The sentences that lead a forecast, shared by the terminal, the pages and the alerts."""

from collections.abc import Sequence
from datetime import datetime

from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.core.periods import LOW
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import Peak
from tempcast.core.units import Unit
lazy from tempcast.verification.recent import RECENT_DAYS, RecentScore

MOST_LISTED = 10

_WORTH_DETAIL = 0.05  # a chance of frost or heat from which its length is given
_HALF_A_DAY = 12 * HOUR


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


def clock_time(instant: Instant, situation: Situation) -> str:
    """With its weekday if it lies more than half a day back."""
    time = datetime.fromtimestamp(instant, situation.site.clock)
    return f"{time:%a %H:%M}" if situation.now - instant > _HALF_A_DAY else f"{time:%H:%M}"


def duration(seconds: int) -> str:
    if seconds < 90 * 60:
        return f"{seconds // 60} min"
    return f"{round(seconds / HOUR)} h" if seconds < 2 * DAY * HOUR else f"{seconds // (DAY * HOUR)} days"


def dated(prospect: Prospect) -> str:
    """Such as "Thu 22 Jan night"."""
    day = prospect.date
    return f"{day:%a} {day.day} {day:%b}{' night' if prospect.period is LOW else ''}"


def period_name(prospect: Prospect, situation: Situation) -> str:
    """Such as "tonight". A hindcast has only dates, and so has all that lies further ahead."""
    if situation.is_live:
        if prospect.period is LOW:
            return {-1: "this morning", 0: "tonight"}.get(prospect.position) or dated(prospect)
        today = datetime.fromtimestamp(situation.now, situation.site.clock).date()
        if prospect.position <= 0:
            return "this evening" if prospect.position else "today" if prospect.date == today else "tomorrow"
    return dated(prospect)


def title(prospect: Prospect, situation: Situation) -> str:
    """Such as "Tonight's low"."""
    name, kind = period_name(prospect, situation), prospect.period.kind
    return f"{name}, {kind}" if name == dated(prospect) else f"{name.capitalize()}'s {kind}"


def extreme(peak: Peak, situation: Situation, unit: Unit) -> str:
    """The low or high, its 80% range and its hour."""
    value, low, high = (degrees(celsius, unit) for celsius in (peak.t2m, peak.q10, peak.q90))
    return f"{value} {unit.symbol} ({low} to {high}) near {clock_time(peak.hour * HOUR, situation)}"


def headline(prospect: Prospect, situation: Situation, unit: Unit) -> str:
    """Of a prospect with a forecast: the extreme, and the chance of frost or heat."""
    assert prospect.peak
    lead = f"{title(prospect, situation)}: {extreme(prospect.peak, situation, unit)}."
    return " ".join(filter(None, [lead, odds(prospect, situation, unit), conditions(prospect.peak, unit)]))


def has_chance_to_tell(prospect: Prospect) -> bool:
    """A negligible chance of frost is worth knowing. One of heat is not."""
    return bool(prospect.watched and prospect.peak and (prospect.period is LOW or prospect.peak.chance >= 0.01))


def limit(prospect: Prospect, threshold: float, unit: Unit) -> str:
    return f"{round(unit.temperature(threshold), 1) + 0.0:g} {unit.symbol} or {_side(prospect)}"


def odds(prospect: Prospect, situation: Situation, unit: Unit) -> str:
    if not (prospect.peak and has_chance_to_tell(prospect)):
        return ""
    peak, began = prospect.peak, onset(prospect, situation)
    sentence = f"Chance of {prospect.period.event} ({limit(prospect, peak.threshold, unit)}): {percent(peak.chance)}"
    length = f"; expect {peak.hours_beyond:.1f} h of it" if peak.chance >= _WORTH_DETAIL else ""
    others = (f" Of {limit(prospect, each.threshold, unit)}: {percent(each.chance)}." for each in peak.others)
    return f"{sentence}{began and f', {began}'}{length}.{''.join(others)}"


def onset(prospect: Prospect, situation: Situation) -> str:
    if prospect.past_since:
        return f"{_side(prospect)} since {clock_time(prospect.past_since, situation)}"
    return f"possible from {clock_time(prospect.onset, situation)}" if prospect.onset else ""


def reading_line(situation: Situation, unit: Unit, as_of: Instant | None = None) -> str:
    """The newest reading and its age: now, or for a file that is read later, when the forecast was made."""
    if not (newest := situation.newest):
        return "There is no reading yet."
    value = f"{degrees(newest.t2m, unit)} {unit.symbol}{'' if newest.trusted else ' (unconfirmed)'}"
    age = max(0, (as_of or situation.now) - newest.at)
    time = f"{datetime.fromtimestamp(newest.at, situation.site.clock):%a %H:%M}"
    when = f"{time}, {duration(age)} {'before the forecast' if as_of else 'ago'}"
    if situation.is_silent:
        return f"The sensor is silent: no reading since {when}. It last read {value}."
    return f"Newest {'reading' if situation.site.has_thermometer else 'value'}: {value} at {when}."


def stale_warning(situation: Situation) -> str:
    if not (situation.issued and situation.is_stale):
        return ""
    made = datetime.fromtimestamp(situation.issued.made_at, situation.site.clock)
    return (
        f"Stale: the last forecast was made on {made:%a} {made.day} {made:%b} at {made:%H:%M}, and the next is overdue."
    )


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


def _side(prospect: Prospect) -> str:
    return "below" if prospect.period is LOW else "above"
