"""The top of a site's page: what a person acts on, then the hours, and last how the forecast was made."""

from datetime import date, datetime

from tempcast.core.clock import DAY, HOUR
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.core.site import Site
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import Issued
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.hours import coming_hours, hours_figure, hours_tables
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import bullets, columns, fold, moment, note, short_date, table, warning, with_commands

_WEEK = 7 * DAY
_DEGREE_DAYS = ("heating", "cooling", "growing")


def forecast_section(situation: Situation, unit: Unit) -> Html:
    issued, shown = situation.issued, situation.headlines
    reading = t'<p class="reading">{reading_line(situation, unit)}</p>\n'
    if not issued:
        lacking = t"<p>There is no live forecast yet. Make one with <code>tempcast daily</code>.</p>"
        return [lacking, list(map(warning, troubles(situation, unit))), None if situation.is_silent else reading]
    leading = [each for each in shown if each is shown[0] or (each.at_risk and each.position <= 0)]
    data = coming_hours(situation)
    hours = len(data["valid"]) > 0 and columns(
        [hours_figure(data, situation, unit), _key(situation, unit)], hours_tables(data, situation, unit)
    )
    return t"""{_dateline(issued, situation)}{list(map(warning, troubles(situation, unit)))}
<div class="leads">{[_lead(each, situation, unit) for each in leading]}</div>
{not situation.is_silent and reading}
<div class="peaks">{[_tile(each, situation, unit) for each in shown if each not in leading]}</div>
{hours}{columns(_degree_days(issued, situation, unit), _making(issued, situation, unit))}"""


def troubles(situation: Situation, unit: Unit) -> list[str]:
    """Why the forecast may be less trustworthy than usual."""
    silence = reading_line(situation, unit) if situation.is_silent else ""
    return list(filter(None, [phrases.stale_warning(situation), silence, *situation.doubts.values()]))


def reading_line(situation: Situation, unit: Unit) -> str:
    """A page is read long after it is written, so it counts the reading's age up to the forecast, not up to now."""
    return phrases.reading_line(situation, unit, situation.issued and situation.issued.made_at)


def tone(prospect: Prospect) -> str:
    """Its CSS classes."""
    return f"{prospect.period.kind}{' alert' * prospect.at_risk}"


def chance(prospect: Prospect) -> Html:
    if not (prospect.peak and phrases.has_chance_to_tell(prospect)):
        return None
    return t'<span class="odds">{prospect.period.event.title()} chance {phrases.percent(prospect.peak.chance)}</span>'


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
    assert prospect.peak
    value, _, rest = phrases.extreme(prospect.peak, situation, unit).partition(" (")
    odds, *advice = phrases.odds(prospect, situation, unit), phrases.conditions(prospect.peak, unit)
    return t"""<section class="lead {tone(prospect)}">
<h2>{phrases.title(prospect, situation)}: <strong>{value}</strong> <small>({rest}</small></h2>
{odds and t'<p class="odds">{odds}</p>'}{[t"<p>{sentence}</p>" for sentence in advice if sentence]}</section>\n"""


def _tile(prospect: Prospect, situation: Situation, unit: Unit) -> Html:
    assert prospect.peak
    peak = prospect.peak
    value, low, high = (phrases.degrees(each, unit) for each in (peak.t2m, peak.q10, peak.q90))
    return t"""<div class="peak {tone(prospect)}"><span>{phrases.title(prospect, situation)}</span>
<strong>{value} {unit.symbol}</strong>
<small>{low} to {high}</small><small>near {phrases.clock_time(peak.hour * HOUR, situation)}</small>
{chance(prospect)}<span>{phrases.onset(prospect, situation)}</span></div>\n"""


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


def _degree_days(issued: Issued, situation: Situation, unit: Unit) -> Html:
    today = datetime.fromtimestamp(situation.now, situation.site.clock).date().isoformat()
    days = [day for day in issued.summary.degree_days if day.date >= today]
    rows: list[list[Html]] = [
        [
            short_date(date.fromisoformat(day.date)),
            *(f"{unit.difference(getattr(day, kind)):.1f}" for kind in _DEGREE_DAYS),
        ]
        for day in days
    ]
    if len(days) > 1:
        sums = (unit.difference(sum(getattr(day, kind) for day in days)) for kind in _DEGREE_DAYS)
        rows.append([t"<b>{len(days)} days</b>", *(t"<b>{total:.1f}</b>" for total in sums)])
    longer = t" For the week ahead: <code>tempcast sites set --hours 168</code>."
    return rows and [
        table(["Day", *map(str.title, _DEGREE_DAYS)], rows, f"Degree days ahead ({unit.symbol}·days)"),
        note([degree_day_bases(situation.site, unit), longer if situation.site.horizon < _WEEK else None]),
    ]


def degree_day_bases(site: Site, unit: Unit) -> str:
    heating, cooling, growing = (
        f"{unit.temperature(getattr(site.thresholds, f'{kind}_base')):z.3g} {unit.symbol}" for kind in _DEGREE_DAYS
    )
    return f"Heating counts below {heating}, cooling above {cooling} and growing above {growing}."


def _making(issued: Issued, situation: Situation, unit: Unit) -> Html:
    forecast, summary = issued.forecast, issued.summary
    lines = [f"By the model {forecast.run.name}. Times are on the site's clock ({situation.site.zone})."]
    lines += [each for each in summary.notes if each not in situation.doubts.values()]
    if summary.held_out_rmse is not None:
        error = f"{unit.difference(summary.held_out_rmse):.1f} {unit.symbol}"
        lines.append(f"On days here that it was not trained on, it erred by {error} (RMSE).")
    return fold("How this forecast was made", bullets(map(with_commands, lines)))
