"""The sentences that lead a forecast, shared by the terminal, the pages and the alerts."""

from collections.abc import Sequence
from datetime import datetime

from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.core.periods import LOW
from tempcast.core.recent_score import RECENT_DAYS, RecentScore
from tempcast.core.site import Site
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import Basis, DegreeDays, Issued, Peak
from tempcast.core.units import Unit

MOST_LISTED = 10

_WORTH_DETAIL = 0.05  # a chance of frost or heat from which its length, and a later night's wind, are given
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
    when = clock_time(peak.hour * HOUR, situation)
    return f"{degrees(peak.t2m, unit)} {unit.symbol} {likely_range(peak, unit)} near {when}"


def likely_range(peak: Peak, unit: Unit) -> str:
    return f"({degrees(peak.q10, unit)} to {degrees(peak.q90, unit)})"


def lead(prospect: Prospect, situation: Situation, unit: Unit) -> str:
    """Of a prospect with a forecast: its name and its extreme."""
    assert prospect.peak
    return f"{title(prospect, situation)}: {extreme(prospect.peak, situation, unit)}."


def details(prospect: Prospect, situation: Situation, unit: Unit) -> list[str]:
    """The sentences after the lead: the chances, then what protecting depends on."""
    assert prospect.peak
    matters = prospect.position <= 0 or prospect.peak.chance >= _WORTH_DETAIL or prospect.at_risk
    weather = conditions(prospect.peak, unit) if matters else []
    return [
        *odds(prospect, situation, unit),
        *_earlier(prospect, situation, unit),
        *protection(prospect, situation),
        *weather,
    ]


def headline(prospect: Prospect, situation: Situation, unit: Unit) -> str:
    return " ".join([lead(prospect, situation, unit), *details(prospect, situation, unit)])


def headline_lines(prospect: Prospect, situation: Situation, unit: Unit) -> list[str]:
    """The headline for plain text. Its first line says enough to act on, and the others are indented."""
    rest, chances = details(prospect, situation, unit), int(has_chance_to_tell(prospect))
    return [" ".join([lead(prospect, situation, unit), *rest[:chances]]), *(f"  {line}" for line in rest[chances:])]


def has_chance_to_tell(prospect: Prospect) -> bool:
    """A negligible chance of frost is worth knowing. One of heat is not."""
    return bool(prospect.watched and prospect.peak and (prospect.period is LOW or prospect.peak.chance >= 0.01))


def limit(prospect: Prospect, threshold: float, unit: Unit) -> str:
    return f"{round(unit.temperature(threshold), 1) + 0.0:g} {unit.symbol} or {_side(prospect)}"


def odds(prospect: Prospect, situation: Situation, unit: Unit, *, brief: bool = False) -> list[str]:
    """A sentence for each threshold."""
    if not (prospect.peak and has_chance_to_tell(prospect)):
        return []
    peak, began, buds = prospect.peak, onset(prospect, situation), situation.site.buds
    kills = {buds.kill_10: "1 bud in 10", buds.kill_90: "9 buds in 10"} if buds and not brief else {}

    def named(threshold: float) -> str:
        return limit(prospect, threshold, unit) + (f", which kills {kills[threshold]}" if threshold in kills else "")

    event = f"more {prospect.period.event}" if prospect.past_since else prospect.period.event
    main = f"Chance of {event} ({named(peak.threshold)}): {percent(peak.chance)}"
    length = f"; expect {peak.hours_beyond:.1f} h of it" if peak.chance >= _WORTH_DETAIL and not brief else ""
    others = (
        f"Of {degrees(each.threshold, unit)} {unit.symbol}: {percent(each.chance)}."
        if brief
        else f"Chance of {named(each.threshold)}: {percent(each.chance)}."
        for each in peak.others
    )
    return [f"{main}{began and f', {began}'}{length}.", *others]


def protection(prospect: Prospect, situation: Situation) -> list[str]:
    """For a night at risk: when to be ready, and when it should be safe again."""
    peak = prospect.peak
    if not (peak and prospect.at_risk and peak.safe_sought_until):
        return []
    ready, safe = _ready_times(prospect, situation), _safe_times(peak, situation)
    names = {"air": "the air", "wet bulb": f"the {_wet_bulb_name(situation)}"}
    return [
        f"{opening}: {', '.join(f'{time} by {names[measure]}' for measure, time in times.items())}."
        for opening, times in (("Time to be ready", ready), ("Should be safe again", safe))
        if times
    ]


def protection_in_brief(prospect: Prospect, situation: Situation) -> str:
    """The same with the wind, for a lock screen. The air's onset is in `odds`, and safe means by both measures."""
    peak = prospect.peak
    if not (peak and prospect.at_risk and peak.safe_sought_until):
        return ""
    ready, (*_, safe) = _ready_times(prospect, situation).get("wet bulb"), _safe_times(peak, situation).values()
    facts = [
        ready and f"{_wet_bulb_name(situation)} from {ready}",
        f"safe {safe}" if safe.startswith("not") else f"safe from {safe}",
        peak.windiness,
    ]
    return f"{', '.join(filter(None, facts)).capitalize()}."


def onset(prospect: Prospect, situation: Situation) -> str:
    if prospect.past_since:
        return f"{_side(prospect)} since {clock_time(prospect.past_since, situation)}"
    return f"possible from {clock_time(prospect.onset, situation)}" if prospect.onset else ""


def reading_line(situation: Situation, unit: Unit, as_of: Instant | None = None) -> str:
    """The newest reading and its age: now, or for a file that is read later, when the forecast was made.

    Such a file passes 0 to have no age given.
    """
    if not (newest := situation.newest):
        return "There is no reading yet."
    value = f"{degrees(newest.t2m, unit)} {unit.symbol}{'' if newest.trusted else ' (unconfirmed)'}"
    when = f"{datetime.fromtimestamp(newest.at, situation.site.clock):%a %H:%M}"
    if as_of is None:
        when += f", {duration(max(0, situation.now - newest.at))} ago"
    elif as_of:
        when += f", {duration(abs(as_of - newest.at))} {'before' if as_of >= newest.at else 'after'} the forecast"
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


def conditions(peak: Peak, unit: Unit) -> list[str]:
    """A night's wind and dryness, which decide whether fans or sprinklers can work."""
    wind = [] if peak.mean_wind is None else [f"A {peak.windiness} night: wind {unit.speed(peak.mean_wind)}."]
    if peak.wet_bulb is None or peak.d2m is None:
        return wind
    wet_bulb, dew_point = (f"{degrees(celsius, unit)} {unit.symbol}" for celsius in (peak.wet_bulb, peak.d2m))
    return [" ".join([*wind, f"Wet bulb down to {wet_bulb}, dew point {dew_point}."])]


def crop_name(site: Site) -> str:
    """Such as "apple at full bloom"."""
    return f"{site.crop} at {site.stage}" if site.crop else ""


def humidity_note(issued: Issued) -> str:
    """What the dew point and the wet bulb rest on."""
    own = "humidity readings" if issued.site.has_thermometer else "humidity record"
    return {
        Basis.CORRECTED: f"Dew point and wet bulb are corrected by this site's {own}.",
        Basis.UNCORRECTED: f"Dew point and wet bulb are uncorrected: this site has no recent {own} to check them by.",
        Basis.UNGUIDED: f"Dew point and wet bulb are a rough guess from this site's {own}, with no weather model.",
        None: "There is no dew point or wet bulb: they need humidity readings, or a weather model's dew point.",
    }[issued.summary.humidity]


def degree_day_total(day: DegreeDays, kind: str, unit: Unit) -> str:
    """`kind` is one of DEGREE_DAYS. Such as "9.3 (8.1 to 10.6)"."""
    total, low, high = (getattr(day, f"{kind}{end}") for end in ("", "_q10", "_q90"))
    spread = f" ({unit.difference(low):.1f} to {unit.difference(high):.1f})" if high else ""
    return f"{unit.difference(total):.1f}{spread}"


def recent_record(score: RecentScore, unit: Unit) -> str:
    hours = counted(score.hours, "provisional hour" if score.provisional else "hour")
    error, bias = unit.difference(score.mae), unit.difference(score.bias)
    return (
        f"In the last {RECENT_DAYS} days {score.model} was off by {error:.1f} {unit.symbol} on average, over {hours}, "
        f"with a bias of {bias:+z.1f}."
    )


def _wet_bulb_name(situation: Situation) -> str:
    caveats: dict[Basis | None, str] = {Basis.UNCORRECTED: " (uncorrected)", Basis.UNGUIDED: " (rough guess)"}
    return "wet bulb" + caveats.get(situation.issued.summary.humidity if situation.issued else None, "")


def _ready_times(prospect: Prospect, situation: Situation) -> dict[str, str]:
    """By each measure, the earlier first. There are none once the readings are past the threshold."""
    if not (prospect.peak and prospect.onset) or prospect.past_since:
        return {}
    air = {"air": clock_time(prospect.onset, situation)}
    if not (wet := prospect.wet_bulb_onset):
        return air
    # No thermometer shows the wet bulb, so if it is low at the next hour, it may well be so already.
    is_now = not prospect.peak.whole and wet == prospect.peak.start * HOUR and situation.now < wet
    return {"wet bulb": "now" if is_now else clock_time(wet, situation), **air}


def _safe_times(peak: Peak, situation: Situation) -> dict[str, str]:
    """By each measure, the later last."""
    assert peak.safe_sought_until
    hours = {"air": peak.safe_from} | ({} if peak.wet_bulb is None else {"wet bulb": peak.wet_bulb_safe_from})
    never = f"not before {clock_time(peak.safe_sought_until * HOUR, situation)}"
    return {measure: clock_time(hour * HOUR, situation) if hour else never for measure, hour in hours.items()}


def _earlier(prospect: Prospect, situation: Situation, unit: Unit) -> list[str]:
    """A forecast is for the hours that are left, so it would hide a frost that has come and gone."""
    crossing = prospect.crossing
    if not (crossing and crossing.trusted) or prospect.past_since:
        return []
    reading = f"{degrees(crossing.t2m, unit)} {unit.symbol} at {clock_time(crossing.at, situation)}"
    return [f"There was {prospect.period.event} earlier: {reading}."]


def _side(prospect: Prospect) -> str:
    return "below" if prospect.period is LOW else "above"
