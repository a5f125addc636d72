"""The coming hours: as a chart that answers a touch, and as a table for each night and day."""

from itertools import groupby

import numpy as np

from tempcast.core.clock import Hour, to_datetime
from tempcast.core.periods import LOW
from tempcast.core.situation import Prospect, Situation
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.chart import Layer, Numbers
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.hourly_chart import RANGE, hourly_chart
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import fold, table


def coming_hours(situation: Situation) -> dict[str, Numbers]:
    """The forecast's columns, without the nights and days that are over."""
    assert situation.issued
    forecast = situation.issued.forecast
    shown = forecast.ahead[0] & (forecast.valid[0] >= min(each.start for each in situation.prospects))
    curves = {"valid": forecast.valid, "t2m": forecast.t2m, "q10": forecast.quantile(10), "q90": forecast.quantile(90)}
    return {name: values[0, shown] for name, values in curves.items()}


def hours_figure(data: dict[str, Numbers], situation: Situation, unit: Unit) -> Html:
    layers = [Layer("line", ["t2m"], "forecast"), RANGE]
    chart = hourly_chart("forecast", "Hour by hour", data, layers, situation.site, situation.thresholds, unit)
    readouts = [
        f"{to_datetime(hour, situation.site.clock):%a %H:%M}: {t2m} {unit.symbol} ({low} to {high})"
        for hour, t2m, low, high in zip(data["valid"], *_degrees(data, unit, "t2m", "q10", "q90"), strict=True)
    ]
    return Figure(chart, readouts)


def hours_tables(data: dict[str, Numbers], situation: Situation, unit: Unit) -> Html:
    """Tonight's is open."""
    times = [to_datetime(hour, situation.site.clock) for hour in data["valid"]]
    t2m, low, high = _degrees(data, unit, "t2m", "q10", "q90")
    named = [each for each in situation.prospects if each.position >= 0 or each.at_risk] or situation.prospects
    folds = []
    for prospect, group in groupby(range(len(times)), lambda at: _holding(data["valid"][at], list(named))):
        hours = list(group)
        rows = [[f"{times[at]:%H:%M}", t"<b>{t2m[at]}</b>", f"{low[at]} to {high[at]}"] for at in hours]
        name = phrases.period_name(prospect, situation)
        span = f"{times[hours[0]]:%a %H:%M} to {times[hours[-1]]:%H:%M}"
        folds.append(
            fold(
                t"{name[0].upper()}{name[1:]} <small>{span}</small>",
                table(["Time", unit.symbol, "80% range"], rows),
                is_open=prospect.period is LOW and prospect.position <= 0,
            )
        )
    return t'<div class="hours">{folds}</div>'


def _holding(hour: Hour, prospects: list[Prospect]) -> Prospect:
    """Nights and days overlap at their ends, and there the night has the hour."""
    holding = [each for each in prospects if each.start <= hour <= each.end]
    following = next((each for each in prospects if hour <= each.end), prospects[-1])
    return next((each for each in holding if each.period is LOW), following)


def _degrees(data: dict[str, Numbers], unit: Unit, *names: str) -> list[list[str]]:
    return [["" if np.isnan(each) else phrases.degrees(each, unit) for each in data[name].tolist()] for name in names]
