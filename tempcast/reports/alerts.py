"""The wording of alerts. A title says enough to act on, and a body fits a lock screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from tempcast.core.alert import Alert, Reason
from tempcast.core.prediction import NORMAL
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.results.run import Notice, Trouble

_OPENINGS = {
    Reason.MEASURED: "{Event} measured",
    Reason.WORSE: "Worse {event} risk",
    Reason.ALL_CLEAR: "All clear",
}


@dataclass(frozen=True)
class Message:
    title: str
    body: str


def weather_alert(alert: Alert, unit: Unit) -> Message:
    situation, prospect, peak = alert.situation, alert.prospect, alert.prospect.peak
    lines = [phrases.stale_warning(situation), phrases.reading_line(situation, unit)]
    if peak and situation.issued:
        # It may be read the next day, so the body gives the date.
        outcome = f"{phrases.dated(prospect)}: {phrases.extreme(peak, situation, unit)}."
        regime = situation.issued.forecast.regime[0]
        odds = " ".join(phrases.odds(prospect, situation, unit, brief=True))
        protection = phrases.protection_in_brief(prospect, situation)
        lines = [outcome, odds, protection, *lines, f"Made {regime}." * (regime != NORMAL)]
    return Message(_title(alert, unit), "\n".join(filter(None, lines)))


def digest(alerts: Sequence[Alert], unit: Unit) -> Message:
    """A line for each alert, the most urgent first."""

    def urgency(alert: Alert) -> tuple[int, int, float]:
        prospect = alert.prospect
        return alert.reason.value, prospect.end, -prospect.peak.chance if prospect.peak else 0

    lines = [_title(alert, unit) for alert in sorted(alerts, key=urgency)]
    sites = {alert.situation.site.name for alert in alerts}
    return Message(f"Alerts for {phrases.counted(len(sites), 'site')}. {lines[0]}", "\n".join(lines))


def notice_alert(notices: Sequence[Notice]) -> Message:
    sites = list(dict.fromkeys(notice.site.name for notice in notices))
    where = phrases.counted(len(sites), "site") if sites[1:] else sites[0]
    return Message(f"Check the data at {where}", "\n".join(phrases.few([str(notice) for notice in notices])))


def trouble_alert(troubles: Sequence[Trouble], job: str) -> Message:
    return Message(f"tempcast {job} failed in part", "\n".join(phrases.few([str(trouble) for trouble in troubles])))


def _title(alert: Alert, unit: Unit) -> str:
    situation, prospect = alert.situation, alert.prospect
    event, peak, crossing, facts = prospect.period.event, prospect.peak, prospect.crossing, []
    opening = _OPENINGS.get(alert.reason, "{Event} risk").format(event=event, Event=event.capitalize())
    if crossing and alert.reason is Reason.MEASURED:
        time = phrases.clock_time(crossing.at, situation)
        doubt = "" if crossing.trusted else " (unconfirmed)"
        facts.append(f"{phrases.degrees(crossing.t2m, unit)} {unit.symbol} at {time}{doubt}")
    if peak:
        facts += [
            f"{peak.kind} {phrases.degrees(peak.t2m, unit)} {unit.symbol}",
            f"{phrases.percent(peak.chance)} chance",
        ]
    facts += ["sensor silent"] * situation.is_silent
    return f"{opening} at {situation.site.name} {phrases.period_name(prospect, situation)}: {', '.join(facts)}"
