"""The top of a site's page: what a person acts on, then the hours, and last how the forecast was made."""

from tempcast.core.clock import HOUR
from tempcast.core.periods import HIGH, LOW
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import Issued
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.degree_days import coming_degree_days
from tempcast.reports.html.hours import coming_hours, hours_figure, hours_tables
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import bullets, columns, fold, moment, note, short_date, table, warning, with_commands


def forecast_section(situation: Situation, unit: Unit) -> Html:
    issued, shown = situation.issued, situation.headlines
    warnings = list(map(warning, troubles(situation, unit)))
    reading = None if situation.is_silent else t'<p class="reading">{reading_line(situation, unit)}</p>\n'
    if not issued:
        lacking = t"<p>There is no live forecast yet. Make one with <code>tempcast daily</code>.</p>"
        return [lacking, warnings, reading]
    leading = [each for each in shown if each is shown[0] or (each.at_risk and each.position <= 0)]
    data = coming_hours(situation)
    hours = len(data["valid"]) > 0 and [
        hours_figure(data, situation, unit),
        _key(situation, unit),
        columns(hours_tables(data, situation, unit), [_week(situation, unit), coming_degree_days(situation, unit)]),
    ]
    leads = [_lead(each, situation, unit) for each in leading]
    later = [_row(each, situation, unit) for each in shown if each not in leading and each.position <= 1]
    peaks = columns(leads, [reading, later])
    return [_dateline(issued, situation), warnings, peaks, hours or None, _making(issued, situation, unit)]


def troubles(situation: Situation, unit: Unit) -> list[str]:
    """Why the forecast may be less trustworthy than usual, and what has been measured where it has nothing to say."""
    measured = [
        f"{each.period.event.title()} measured: {phrases.onset(each, situation)}."
        for each in situation.prospects
        if each.past_since and not each.peak
    ]
    silence = reading_line(situation, unit) if situation.is_silent else ""
    return list(filter(None, [*measured, phrases.stale_warning(situation), silence, *situation.doubts.values()]))


def reading_line(situation: Situation, unit: Unit) -> str:
    """A page is read long after it is written, so it counts the reading's age up to the forecast, not up to now."""
    made_at = situation.issued.made_at if situation.issued else 0
    fell_silent_since = situation.is_silent and situation.newest and made_at - situation.newest.at < HOUR
    return phrases.reading_line(situation, unit, 0 if fell_silent_since else made_at)


def tone(prospect: Prospect) -> str:
    """Its CSS classes."""
    return f"{prospect.period.kind}{' alert' * prospect.at_risk}"


def chance(prospect: Prospect, situation: Situation) -> Html:
    if not (prospect.peak and phrases.has_chance_to_tell(prospect)):
        return None
    odds = f"{prospect.period.event.title()} chance {phrases.percent(prospect.peak.chance)}"
    began = phrases.onset(prospect, situation)
    return t'<span class="odds">{odds}</span>{began and f", {began}"}'


def _dateline(issued: Issued, situation: Situation) -> Html:
    made = t"<b>{moment(issued.made_at, situation.site)}</b>"
    if not situation.is_live:
        return note(t"A replay of the past: the hindcast as of {made}.")
    until = None if situation.is_stale else situation.stale_at
    regime = issued.forecast.regime[0]
    how = "without the weather services' forecasts" if regime == WITHOUT_GUIDANCE else regime
    return [
        note(t"Forecast made {made}.{until and f' Do not rely on it after {moment(until, situation.site)}.'}"),
        warning(f"This is a fallback forecast, made {how}." if regime != NORMAL else ""),
    ]


def _lead(prospect: Prospect, situation: Situation, unit: Unit) -> Html:
    value, spread = _extreme(prospect, situation, unit)
    details = phrases.details(prospect, situation, unit)
    return t"""<section class="lead {tone(prospect)}">
<h2>{phrases.title(prospect, situation)}: <strong>{value}</strong> <small>{spread}</small></h2>
<div>{[t"<p>{sentence}</p>" for sentence in details]}</div></section>\n"""


def _row(prospect: Prospect, situation: Situation, unit: Unit) -> Html:
    assert prospect.peak
    value, spread = _extreme(prospect, situation, unit)
    wind = prospect.peak.windiness
    return t"""<div class="peak {tone(prospect)}">
<p><span>{phrases.title(prospect, situation)}</span> <strong>{value}</strong></p>
<p><small>{spread}{wind and f", {wind}"}</small> <span>{chance(prospect, situation)}</span></p></div>\n"""


def _extreme(prospect: Prospect, situation: Situation, unit: Unit) -> tuple[str, str]:
    """The value, and apart from it the range and the hour."""
    assert prospect.peak
    value, bracket, rest = phrases.extreme(prospect.peak, situation, unit).partition("(")
    return value.strip(), bracket + rest


def _week(situation: Situation, unit: Unit) -> Html:
    """Each day's high and the low of the night after it, once there are more than stand at the top."""
    found = {(each.date, each.period): each for each in situation.shown if each.position >= 0}
    if all(each.position <= 1 for each in found.values()):
        return None

    def cell(prospect: Prospect | None) -> Html:
        if not (prospect and (peak := prospect.peak)):
            return None
        value, low, high = (phrases.degrees(each, unit) for each in (peak.t2m, peak.q10, peak.q90))
        is_told = prospect.watched and peak.chance >= 0.01
        odds = is_told and t'<br><span class="odds">{prospect.period.event} {phrases.percent(peak.chance)}</span>'
        return t"""<span class="{tone(prospect)}"><b>{value}</b> <small class="whole">({low} to {high})</small>{odds}
<small>{is_told and peak.windiness}</small></span>"""

    days = sorted({day for day, _ in found})
    rows = [[short_date(day), cell(found.get((day, HIGH))), cell(found.get((day, LOW)))] for day in days]
    return table(["", "High", "That night's low"], rows, f"The days ahead ({unit.symbol})")


def _key(situation: Situation, unit: Unit) -> Html:
    limits = [
        f"{event.title()} is {phrases.degrees(level, unit)} {unit.symbol} or "
        f"{'colder' if event == 'frost' else 'warmer'} in the air. "
        for event, level in situation.thresholds.items()
    ]
    return note(
        t"{limits}Every range is the 80% range: one time in five, the temperature falls outside it. "
        t"Lows and highs lie beyond the line, which is smoother than the weather."
    )


def _making(issued: Issued, situation: Situation, unit: Unit) -> Html:
    forecast, summary = issued.forecast, issued.summary
    lines = [f"By the model {forecast.run.name}. Times are on the site's clock ({situation.site.zone})."]
    lines += [each for each in summary.notes if each not in situation.doubts.values()]
    if summary.held_out_rmse is not None:
        error = f"{unit.difference(summary.held_out_rmse):.1f} {unit.symbol}"
        lines.append(f"On days here that it was not trained on, it erred by {error} (RMSE).")
    return fold("How this forecast was made", bullets(map(with_commands, lines)))
