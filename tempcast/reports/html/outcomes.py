"""Past nights, days and hours: what was forecast, beside what happened."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np

from tempcast.core.clock import DAY, Hour
from tempcast.core.periods import LOW, Period
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.chart import Chart, Layer, date_ticks
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.hourly_chart import RANGE, hourly_chart, threshold_rules
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import MOST_ROWS, short_date, table
from tempcast.verification.recent import Latest, Outcome

_DAYS_CHARTED = 5
_RESULTS = {"hit": "caught", "miss": "missed", "false alarm": "false alarm"}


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
    days = {start: _date(start, period, site) for start in starts}
    watched = {} if period.event in site.muted else {period.event: outcomes[-1].threshold}
    chart = Chart(
        f"{period.kind}s",
        f"{period.kind.title()}s, forecast and observed ({unit.symbol})",
        data,
        layers,
        date_ticks(days),
        shown=unit.temperature,
        y_suffix="°",
        step=DAY,
        rules=threshold_rules(watched, unit),
    )
    return Figure(chart)


def outcomes_table(outcomes: Sequence[Outcome], period: Period, site: Site, unit: Unit) -> Html:
    """Of a long period, only those with a warning or a need for one."""
    is_long = len(outcomes) > MOST_ROWS
    listed = [each for each in outcomes if not is_long or each.result != "quiet"]
    is_told = period.event not in site.muted and (period is LOW or any(each.result != "quiet" for each in listed))

    def warned(each: Outcome) -> Html:
        word = _RESULTS.get(each.result)
        return [word and t'<b class="result {each.result}">{word}</b> ', phrases.percent(each.chance)]

    rows = [
        [
            t'<span class="whole">{short_date(_date(each.start, period, site))}</span>',
            phrases.degrees(each.t2m, unit),
            phrases.degrees(each.observed, unit) + "*" * each.provisional,
            *[warned(each)] * is_told,
        ]
        for each in listed
    ]
    limits = " or ".join(dict.fromkeys(f"{phrases.degrees(each.threshold, unit)} {unit.symbol}" for each in outcomes))
    remarks = [
        f"Only those with {period.event} or a warning of it." * is_long,
        f"A warning is a chance of {site.thresholds.alert_chance:.0%} or more that it reaches {limits}." * is_told,
        "* Provisional: the final value may differ." * any(each.provisional for each in listed),
    ]
    headers = ["Night of" if period is LOW else "Day", "Forecast", "Observed", *[period.event.title()] * is_told]
    return table(headers, rows, remark=" ".join(filter(None, remarks)))


def last_days_figure(latest: Latest, site: Site, unit: Unit) -> Html:
    """Forecasts a day apart, each for its first day, so that hourly runs do not flatter the picture."""
    forecasts, truth = latest.forecasts, latest.truth
    issued = forecasts.issued[(forecasts.ahead & ~np.isnan(truth.history.t2m_at(forecasts.valid))).any(axis=1)]
    chosen: list[Hour] = []
    for hour in issued[issued > issued.max() - _DAYS_CHARTED * DAY][::-1].tolist():
        if not chosen or hour <= chosen[-1] - DAY + 1:  # the clocks' change makes one day 23 hours long
            chosen.append(hour)
    shown = forecasts[np.isin(forecasts.issued, chosen)]
    first_day = shown.ahead & (shown.ahead.cumsum(axis=1) <= DAY) & (shown.valid <= truth.history.observed[-1])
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
    return Figure(hourly_chart("last-days", "Hours, forecast and observed", data, layers, site, {}, unit))


def _date(start: Hour, period: Period, site: Site) -> date:
    return period.date_of(start + period.length - 1, site.clock)
