"""Which nights and days a person should be told of now, given what they have been told before."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time

from tempcast.core.alert import Alert, Reason, Told
from tempcast.core.clock import DAY, HOUR, Hour, Instant
from tempcast.core.periods import LOW, Period
from tempcast.core.situation import Prospect, Situation

SPELL = 3  # nights or days running that make a freeze or a heat wave
SPELL_CHANCE = 0.9

_WITHIN = 2 * DAY * HOUR
_WORSE_DEGREES, _WORSE_CHANCE = 2.0, 0.3
_BEYOND_SPELL = 3.0  # °C by which a night must be colder than a freeze's to be news again
_REMINDERS = {"low": (time(LOW.hands_over), time(12)), "high": (time(LOW.hands_over),)}  # on a period's own day


def due_alerts(
    situation: Situation,
    told: Mapping[tuple[str, Hour], Told],
    spell: Callable[[Prospect], float | None],
) -> list[Alert]:
    """`told` is by kind and last hour. `spell` gives the extreme of the spell that a period follows, if any."""
    alerts = []
    for period in dict.fromkeys(prospect.period for prospect in situation.prospects):
        prospects = [each for each in situation.prospects if each.period is period and each.watched]
        due = [
            Alert(situation, prospect, reason, before)
            for prospect in prospects
            if (reason := _reason(situation, prospect, before := told.get((period.kind, prospect.end))))
        ]
        leading = next((each for each in prospects if each.position == 0), None)
        if due and leading and (extreme := spell(leading)) is not None:
            earlier = [each for (kind, _), each in told.items() if kind == period.kind]
            due = _one_a_day(due, period, extreme, earlier)
        alerts += due
    return sorted(alerts, key=lambda alert: alert.prospect.end)


def _reason(situation: Situation, prospect: Prospect, told: Told | None) -> Reason | None:
    peak, crossing = prospect.peak, prospect.crossing
    if crossing and not (told and told.covers(crossing)):
        return Reason.MEASURED
    if not peak or prospect.start * HOUR > situation.now + _WITHIN:
        return None
    if not (told and told.standing):
        return Reason.WARNING if prospect.alarming else None
    if not prospect.alarming:
        # A tail's chance falls only because the sun is rising.
        is_clear = peak.chance < situation.site.thresholds.alert_chance / 2 and prospect.position >= 0
        return Reason.ALL_CLEAR if is_clear and not prospect.at_risk and not situation.is_stale else None
    if told.t2m is not None and told.chance is not None:
        colder, likelier = prospect.period.sign * (peak.t2m - told.t2m), peak.chance - told.chance
        if round(colder, 2) >= _WORSE_DEGREES or round(likelier, 4) >= _WORSE_CHANCE:
            return Reason.WORSE
    if prospect.position == 0 and situation.is_silent and situation.newest and told.silence != situation.newest.at:
        return Reason.SILENCE
    reminders = (datetime.combine(prospect.date, at, situation.site.clock) for at in _REMINDERS[prospect.period.kind])
    return Reason.REMINDER if any(told.at < at.timestamp() <= situation.now for at in reminders) else None


def _one_a_day(due: Sequence[Alert], period: Period, extreme: float, earlier: Sequence[Told]) -> list[Alert]:
    """In a spell, a message for every change would teach people to ignore them."""
    situation = due[0].situation
    day_began = _day_began(situation)

    def is_essential(alert: Alert) -> bool:
        prospect, told = alert.prospect, alert.before
        beyond = prospect.peak and period.is_past(prospect.peak.t2m, extreme + period.sign * _BEYOND_SPELL)
        first_today = prospect.position == 0 and prospect.at_risk and not (told and told.at >= day_began)
        is_today = prospect.date <= datetime.fromtimestamp(situation.now, situation.site.clock).date()
        surprise = alert.reason is Reason.MEASURED and not (told and told.standing)
        return bool(beyond or (first_today and is_today) or surprise)

    essential = list(filter(is_essential, due))
    return essential if essential or any(told.at >= day_began for told in earlier) else list(due[:1])


def _day_began(situation: Situation) -> Instant:
    """A day of alerts runs from one night's handover to the next."""
    today = datetime.fromtimestamp(situation.now - LOW.hands_over * HOUR, situation.site.clock).date()
    return int(datetime.combine(today, time(LOW.hands_over), situation.site.clock).timestamp())
