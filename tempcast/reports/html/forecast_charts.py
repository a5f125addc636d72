"""Charts of forecasts: the coming one, the past ones, and their scores."""

import math
from collections.abc import Sequence

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.forecast import LEVELS, REFERENCES
from tempcast.core.situation import Situation
from tempcast.core.units import Unit
from tempcast.reports.html.chart import Chart, Layer
from tempcast.reports.phrases import counted
from tempcast.reports.verdict import rival_name
from tempcast.verification.axes import LEAD
from tempcast.verification.recent import Latest
from tempcast.verification.scorecard import Scorecard
from tempcast.verification.tally import Grouped

_DAYS_BACK = 5
_COLOURS = 7  # classes series-0 to series-6 in style.css


def coming(situation: Situation, unit: Unit) -> Chart | None:
    assert situation.issued
    forecast = situation.issued.forecast
    shown = forecast.ahead[0]
    if not shown.any():
        return None
    hours = forecast.valid[0, shown]
    mean, low, high = (curves[0, shown] for curves in (forecast.t2m, forecast.quantile(10), forecast.quantile(90)))
    layers = _with_range(hours, mean, low, high, unit, "forecast")
    return _temperature_chart("Hour by hour", layers, hours, situation, unit)


def last_days(latest: Latest, situation: Situation, unit: Unit) -> Chart:
    """One run's forecasts a day apart, each for its first day, whichever part of the truth has scored them."""
    forecasts, truth = latest.forecasts, latest.truth
    issued = forecasts.issued[(forecasts.ahead & ~np.isnan(truth.history.t2m_at(forecasts.valid))).any(axis=1)]
    chosen: list[Hour] = []
    for hour in np.sort(issued[issued > issued.max() - _DAYS_BACK * DAY])[::-1].tolist():
        if not chosen or hour <= chosen[-1] - DAY + 1:  # the clocks' change makes one day 23 hours long
            chosen.append(hour)
    shown = forecasts[np.isin(forecasts.issued, chosen)]
    first_day = shown.ahead & (shown.ahead.cumsum(axis=1) <= DAY)
    # The blank column keeps one forecast's line apart from the next.
    curves = (
        np.pad(np.where(first_day, values, np.nan), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        for values in (shown.t2m, shown.quantile(10), shown.quantile(90))
    )
    hours = np.arange(shown.valid[first_day].min(), shown.valid[first_day].max() + 1)
    valid = np.pad(shown.valid, ((0, 0), (0, 1))).ravel().clip(hours[0], hours[-1])
    observed, provisional = unit.temperature(truth.history.t2m_at(hours)), truth.is_provisional(hours)
    mean, low, high = curves
    layers = _with_range(valid, mean, low, high, unit, "forecast, up to a day ahead")
    for part, label, style in (
        (~provisional, "what happened", ""),
        (provisional, "what happened (provisional)", "dashed"),
    ):
        if np.isfinite(observed[part]).any():
            layers.append(Layer("line", hours, np.where(part, observed, np.nan), label=label, style=f"ink {style}"))
    return _temperature_chart(f"The last days of {forecasts.run.name}", layers, hours, situation, unit)


def error_by_lead(main: Scorecard, cards: Sequence[Scorecard], unit: Unit) -> Chart:
    """The references are drawn on the main card's cases, unless they have cards of their own."""
    peers = [main, *(card for card in cards if card.provisional == main.provisional and card is not main)]
    lines = {card.name: (card.hourly(LEAD), "rmse") for card in peers}
    for name in REFERENCES:
        if name in main.rivals and name not in lines:
            lines[name] = main.against(name, LEAD), "rival_rmse"
    depth = max((int(lead) for groups, _ in lines.values() for lead in groups), default=1)
    leads = np.arange(1, depth + 1)
    layers = [
        Layer(
            "line",
            leads,
            unit.difference(_along(groups, score, leads)),
            label=f"{rival_name(name)} ({counted(max(each[score].count for each in groups.values()), 'forecast')})",
            style=f"series-{position % _COLOURS}{' dashed' if name in REFERENCES else ''}",
        )
        for position, (name, (groups, score)) in enumerate(lines.items())
        if groups
    ]
    step = 12 * math.ceil(depth / 84) if depth >= 24 else 3
    return Chart(
        f"Error by lead (RMSE, {unit.symbol})",
        layers,
        {lead: str(lead) for lead in (1, *range(step, depth + 1, step))},
        from_zero=True,
        x_title="hours ahead",
        note="Lower is better. Each line has its own forecasts; the table compares two models on those they share.",
    )


def reliability(card: Scorecard) -> Chart:
    ends, found = np.array([0, 100]), np.array([100 * card.overall[f"below_q{level}"].value for level in LEVELS])
    label = f"{card.name} ({counted(card.overall['crps'].count, 'hour')})"
    return Chart(
        "How often it was colder than each quantile",
        [
            Layer("line", ends, ends, label="ideal", style="ink dashed"),
            Layer("line", np.array(LEVELS), found, label=label),
        ],
        {level: f"{level}%" for level in (10, 30, 50, 70, 90)},
        y_suffix="%",
        x_title="forecast chance of being colder",
        note="Flatter than the ideal: the ranges are too narrow. Above it: the forecasts are too warm.",
    )


def _along(groups: Grouped, score: str, leads: Ints) -> Floats:
    return np.array([groups[lead][score].value if lead in groups else np.nan for lead in map(str, leads)])


def _with_range(hours: Ints, mean: Floats, low: Floats, high: Floats, unit: Unit, label: str) -> list[Layer]:
    return [
        Layer("band", hours, unit.temperature(low), unit.temperature(high), label="80% range"),
        Layer("line", hours, unit.temperature(mean), label=label),
    ]


def _temperature_chart(title: str, layers: list[Layer], hours: Ints, situation: Situation, unit: Unit) -> Chart:
    moments = {hour: to_datetime(hour, situation.site.clock) for hour in range(hours[0], hours[-1] + 1)}
    step = next(step for step in (3, 6, 12, DAY) if len(moments) <= 5 * step or step == DAY)
    style, first = ("%a %H:%M", 0) if step < DAY else ("%a", 12)
    marks = {float(hour): f"{moment:{style}}" for hour, moment in moments.items() if moment.hour % step == first}
    limits = {event: unit.temperature(threshold) for event, threshold in situation.thresholds.items()}
    rules = {name: (limit, f"{name} {limit:z.3g}°") for name, limit in limits.items()}
    days = f"{moments[hours[0]]:%d %b} to {moments[hours[-1]]:%d %b %Y}, marked at noon"
    return Chart(f"{title} ({unit.symbol})", layers, marks, "°", x_title=days if step == DAY else "", rules=rules)
