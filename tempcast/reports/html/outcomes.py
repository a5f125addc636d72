"""Past nights, days and hours: what was forecast, beside what happened."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import groupby

import numpy as np

from tempcast.core.clock import DAY, Hour
from tempcast.core.periods import LOW, Period
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.chart import Chart, Layer
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.forecast import degree_day_bases
from tempcast.reports.html.hourly_chart import RANGE, hourly_chart, threshold_rules
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import short_date, table
from tempcast.verification.degree_days import DaySums
from tempcast.verification.recent import Latest, Outcome

_DAYS_CHARTED = 5
_MOST_ROWS = 35  # a month fits, and a longer period is told more briefly
_DATES_MARKED = 4
_RESULTS = {"hit": "caught", "miss": "missed", "false alarm": "false alarm"}
_DEGREE_DAYS = ("heating", "cooling", "growing")


def tally(outcomes: Sequence[Outcome], period: Period, site: Site, unit: Unit) -> Html:
    noun, event = ("night", "frost") if period is LOW else ("day", "hot day")
    error = unit.difference(sum(abs(each.t2m - each.observed) for each in outcomes) / len(outcomes))
    counts = Counter(each.result for each in outcomes)
    events = counts["hit"] + counts["miss"]
    found = (
        f"{phrases.counted(events, event)}: {counts['hit']} caught and {counts['miss']} missed"
        if events
        else f"No {event}"
    )
    warnings = f" {found}, with {phrases.counted(counts['false alarm'], 'false alarm')}."
    is_told = period.event not in site.muted and (period is LOW or counts["quiet"] < len(outcomes))
    size = f"the {period.kind} was off by {error:.1f} {unit.symbol} on average"
    return t"<p>Over {phrases.counted(len(outcomes), noun)} {size}.{is_told and warnings}</p>\n"


def outcomes_figure(outcomes: Sequence[Outcome], period: Period, site: Site, unit: Unit) -> Html:
    names = ("start", "t2m", "q10", "q90", "observed", "chance")
    data = {name: np.array([getattr(each, name) for each in outcomes]) for name in names}
    layers = [
        Layer("ranges", ["q10", "q90"], "80% range"),
        Layer("dots", ["t2m"], "forecast"),
        Layer("dots", ["observed"], "observed", "ink"),
    ]
    starts = range(outcomes[0].start, outcomes[-1].start + 1, DAY)
    every = -(-len(starts) // _DATES_MARKED)
    days = {start: _date(start, period, site) for start in starts[every // 2 :: every]}
    watched = {} if period.event in site.muted else {period.event: outcomes[-1].threshold}
    chart = Chart(
        f"{period.kind}s",
        f"{period.kind.title()}s, forecast and observed ({unit.symbol})",
        data,
        layers,
        {start: f"{day.day} {day:%b}" for start, day in days.items()},
        shown=unit.temperature,
        y_suffix="°",
        step=DAY,
        rules=threshold_rules(watched, unit),
    )
    return Figure(chart)


def outcomes_table(outcomes: Sequence[Outcome], period: Period, site: Site, unit: Unit) -> Html:
    """Of a long period, only those with a warning or a need for one."""
    is_long = len(outcomes) > _MOST_ROWS
    listed = [each for each in outcomes if not is_long or each.result != "quiet"]
    is_told = period.event not in site.muted and (period is LOW or any(each.result != "quiet" for each in listed))

    def warned(each: Outcome) -> Html:
        word = _RESULTS.get(each.result)
        return t"{word and t'<b class="{each.result}">{word}</b> '}{phrases.percent(each.chance)}"

    rows = [
        [
            short_date(_date(each.start, period, site)),
            phrases.degrees(each.t2m, unit),
            phrases.degrees(each.observed, unit) + "*" * each.provisional,
            *[warned(each)] * is_told,
        ]
        for each in listed
    ]
    remarks = [
        f"Only those with {period.event} or a warning of it." * is_long,
        f"A chance of {site.thresholds.alert_chance:.0%} or more is a warning." * is_told,
        "* Provisional: the final value may differ." * any(each.provisional for each in listed),
    ]
    headers = ["Night of" if period is LOW else "Day", "Forecast", "Observed", *[period.event.title()] * is_told]
    return table(headers, rows, remark=" ".join(filter(None, remarks)))


def degree_days_table(days: Sequence[DaySums], title: str, site: Site, unit: Unit) -> Html:
    """Of a long period, month by month. A kind that stayed at nought is left out."""
    kinds = [at for at in range(len(_DEGREE_DAYS)) if any(round(day.observed[at], 1) for day in days)] or [0]

    def cells(group: Sequence[DaySums]) -> list[Html]:
        observed, forecast = (
            unit.difference(np.sum(sums, axis=0)) for sums in zip(*(day[1:] for day in group), strict=True)
        )
        return [
            t"{observed[at]:.1f} <small>({'-' if np.isnan(forecast[at]) else f'{forecast[at]:.1f}'})</small>"
            for at in kinds
        ]

    def name(day: DaySums) -> str:
        return f"{day.date:%b %Y}" if len(days) > _MOST_ROWS else short_date(day.date)

    rows = [[label, *cells(list(group))] for label, group in groupby(days, name)]
    forecast = [day for day in days if not np.isnan(day.forecast[0])]
    totals = {f"All {len(days)} days": days} if len(days) > 1 else {}
    totals |= {f"The {len(forecast)} forecast": forecast} if 1 < len(forecast) < len(days) else {}
    rows += [[t"<b>{cell}</b>" for cell in (label, *cells(group))] for label, group in totals.items()]
    remark = (
        f"Observed, and in brackets as forecast beforehand. {degree_day_bases(site, unit)} "
        "A day that lacks more than two hours of readings is left out."
    )
    return table(["", *(_DEGREE_DAYS[at].title() for at in kinds)], rows, f"{title} ({unit.symbol}·days)", remark)


def last_days_figure(latest: Latest, site: Site, unit: Unit) -> Html:
    """Forecasts a day apart, each for its first day, so that hourly runs do not flatter the picture."""
    forecasts, truth = latest.forecasts, latest.truth
    issued = forecasts.issued[(forecasts.ahead & ~np.isnan(truth.history.t2m_at(forecasts.valid))).any(axis=1)]
    chosen: list[Hour] = []
    for hour in issued[issued > issued.max() - _DAYS_CHARTED * DAY][::-1].tolist():
        if not chosen or hour <= chosen[-1] - DAY + 1:  # the clocks' change makes one day 23 hours long
            chosen.append(hour)
    shown = forecasts[np.isin(forecasts.issued, chosen)]
    first_day = shown.ahead & (shown.ahead.cumsum(axis=1) <= DAY)
    valid = shown.valid[first_day]
    hours = np.arange(valid.min(), valid.max() + 1)
    data = {"valid": hours}
    for name, curves in (("t2m", shown.t2m), ("q10", shown.quantile(10)), ("q90", shown.quantile(90))):
        data[name] = np.full(len(hours), np.nan)
        data[name][valid - hours[0]] = curves[first_day]
    observed, provisional = truth.history.t2m_at(hours), truth.is_provisional(hours)
    data["observed"] = np.where(provisional, np.nan, observed)
    data["observed_provisional"] = np.where(provisional, observed, np.nan)
    layers = [
        RANGE,
        Layer("line", ["t2m"], "forecast, up to a day ahead"),
        Layer("line", ["observed"], "observed", "ink"),
        Layer("line", ["observed_provisional"], "observed (provisional)", "ink dashed"),
    ]
    return Figure(hourly_chart("last-days", "The last days, hour by hour", data, layers, site, {}, unit))


def _date(start: Hour, period: Period, site: Site) -> date:
    return period.date_of(start + period.length - 1, site.clock)
