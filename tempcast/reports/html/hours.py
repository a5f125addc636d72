"""The coming hours: as a chart that answers a touch, and as a table for each night and day."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.periods import LOW
from tempcast.core.situation import Prospect, Situation
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.html.chart import Layer, Numbers
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.hourly_chart import RANGE, hourly_chart
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import fold, note, table


def coming_hours(situation: Situation) -> dict[str, Numbers]:
    """The forecast's columns, without the nights and days that are over."""
    assert situation.issued
    forecast = situation.issued.forecast
    shown = forecast.ahead[0] & (forecast.valid[0] >= min(each.start for each in situation.prospects))
    curves = {"valid": forecast.valid, "t2m": forecast.t2m, "q10": forecast.quantile(10), "q90": forecast.quantile(90)}
    return {name: values[0, shown] for name, values in {**curves, **forecast.extras}.items()}


def hours_figure(data: dict[str, Numbers], situation: Situation, unit: Unit) -> Html:
    layers = [Layer("line", ["t2m"], "forecast"), RANGE]
    if any(each.at_risk and each.period is LOW for each in situation.shown):
        layers.append(Layer("line", ["wet_bulb"], "wet bulb", "series-2 dashed"))
    chart = hourly_chart("forecast", "Hour by hour", data, layers, situation.site, situation.thresholds, unit)
    readouts = [
        f"{to_datetime(hour, situation.site.clock):%a %H:%M}: {t2m} {unit.symbol} ({low} to {high})"
        for hour, t2m, low, high in zip(data["valid"], *_degrees(data, unit, "t2m", "q10", "q90"), strict=True)
    ]
    return Figure(chart, readouts)


def hours_tables(data: dict[str, Numbers], situation: Situation, unit: Unit) -> Html:
    """Tonight's is open. A column with nothing in it is left out."""
    assert situation.issued
    times = [to_datetime(hour, situation.site.clock) for hour in data["valid"]]
    t2m, low, high, wet_bulb, dew_point = _degrees(data, unit, "t2m", "q10", "q90", "wet_bulb", "d2m")
    chances = data["chance_below"] * ("frost" in situation.thresholds)
    columns: dict[str, Sequence[Html]] = {
        "Time": [f"{time:%H:%M}" for time in times],
        f"Air {unit.symbol}": [t"<b>{each}</b>" for each in t2m],
        "80% range": [f"{below} to {above}" for below, above in zip(low, high, strict=True)],
        "Wet bulb": wet_bulb,
        "Dew point": dew_point,
        "Frost": [_chance(each, situation) for each in chances.tolist()],
    }
    folds, named = [], _named(situation)
    for prospect, group in groupby(range(len(times)), lambda at: _holding(int(data["valid"][at]), named)):
        hours = list(group)
        shown = {header: part for header, cells in columns.items() if any(part := cells[hours[0] : hours[-1] + 1])}
        name = phrases.period_name(prospect, situation)
        span = f"{times[hours[0]]:%H:%M} to {times[hours[-1]]:%H:%M}"
        folds.append(
            fold(
                t"{name[0].upper()}{name[1:]} <small>{span}</small>",
                table(list(shown), list(zip(*shown.values(), strict=True))),
                is_open=prospect.period is LOW and prospect.position <= 0,
            )
        )
    frost = "“Frost” is its chance at that very hour. " * any(columns["Frost"])
    return t'<div class="hours">{folds}</div>{note(frost + phrases.humidity_note(situation.issued))}'


def _chance(chance: float, situation: Situation) -> Html:
    """Nothing where it is negligible or unknown."""
    if situation.site.thresholds.is_alarming(chance):
        return t'<b class="cold">{phrases.percent(chance)}</b>'
    return phrases.percent(chance) if chance >= 0.01 else ""


def _named(situation: Situation) -> list[Prospect]:
    """The nights and days that head a table. The last hours may lie in one that the forecast has only a part of."""
    named = [each for each in situation.prospects if each.position >= 0 or each.at_risk]
    return named + [
        replace(last, end=last.end + DAY, date=last.date + timedelta(1), position=last.position + 1, peak=None)
        for last in {each.period: each for each in named}.values()
    ]


def _holding(hour: Hour, prospects: list[Prospect]) -> Prospect:
    """Nights and days overlap at their ends, and there the night has the hour."""
    holding = [each for each in prospects if each.start <= hour <= each.end]
    following = min(prospects, key=lambda each: (each.end < hour, each.end))
    return next((each for each in holding if each.period is LOW), following)


def _degrees(data: dict[str, Numbers], unit: Unit, *names: str) -> list[list[str]]:
    return [["" if math.isnan(each) else phrases.degrees(each, unit) for each in data[name].tolist()] for name in names]
