"""Degree days, coming and past. A kind that stays at nought all through is left out of a table."""

import shlex
from collections.abc import Sequence
from datetime import date, datetime
from itertools import groupby

import numpy as np

from tempcast.core.clock import DAY
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.core.summary import DEGREE_DAYS
from tempcast.core.units import Unit
from tempcast.reports.html.chart import Chart, Layer, date_ticks
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import MOST_ROWS, short_date, table
from tempcast.reports.phrases import counted, degree_day_total
lazy from tempcast.verification.degree_days import DaySums

_WEEK = 7 * DAY


def coming_degree_days(situation: Situation, unit: Unit) -> Html:
    assert situation.issued
    site, today = situation.site, datetime.fromtimestamp(situation.now, situation.site.clock).date()
    days = [day for day in situation.issued.summary.degree_days if date.fromisoformat(day.date) >= today]
    sums = {kind: unit.difference(sum(getattr(day, kind) for day in days)) for kind in DEGREE_DAYS}
    kinds = [kind for kind, total in sums.items() if round(total, 1)] or DEGREE_DAYS
    rows = [
        [short_date(date.fromisoformat(day.date)), *(_cell(degree_day_total(day, kind, unit)) for kind in kinds)]
        for day in days
    ]
    rows += [_bold([f"All {len(days)} days", *(f"{sums[kind]:.1f}" for kind in kinds)])] * (len(days) > 1)
    command = f"tempcast sites set {shlex.quote(site.name)} --hours {_WEEK}"
    longer = t" For the week ahead: <code>{command}</code>." if situation.is_live and site.horizon < _WEEK else None
    title = f"Degree days ahead ({unit.symbol}·days)"
    return table(["", *map(str.title, kinds)], rows, title, [_bases(site, kinds, unit), longer])


def past_degree_days_table(days: Sequence[DaySums], title: str, site: Site, unit: Unit) -> Html:
    """Of a long period, month by month."""
    found = [kind for at, kind in enumerate(DEGREE_DAYS) if any(round(day.observed[at], 1) for day in days)]
    kinds = found or DEGREE_DAYS

    def cells(group: Sequence[DaySums]) -> list[Html]:
        observed = unit.difference(np.sum([day.observed for day in group], axis=0))
        forecast = unit.difference(np.sum([day.forecast for day in group], axis=0))
        return [
            _cell(f"{seen:.1f}" + ("" if np.isnan(foreseen) else f" ({foreseen:.1f})"))
            for kind, seen, foreseen in zip(DEGREE_DAYS, observed, forecast, strict=True)
            if kind in kinds
        ]

    def name(day: DaySums) -> str:
        return f"{day.date:%b %Y}" if len(days) > MOST_ROWS else short_date(day.date)

    rows = [[label, *cells(list(group))] for label, group in groupby(days, name)]
    if len(days) > 1:
        rows.append(_bold([f"All {len(days)} days", *cells(days)]))
    if 1 < len(foreseen := [day for day in days if not np.isnan(day.forecast[0])]) < len(days):
        rows.append(_bold([f"The {len(foreseen)} with a forecast", *cells(foreseen)]))
    remark = (
        f"Observed, and in brackets as last forecast before the day. {_bases(site, kinds, unit)} "
        "A day that lacks more than two hours of readings is left out."
    )
    return table(["", *map(str.title, kinds)], rows, f"{title} ({unit.symbol}·days)", remark)


def past_degree_days_figure(days: Sequence[DaySums], unit: Unit) -> Html:
    """Of heating or of cooling, whichever was needed more."""
    if not days:
        return None
    observed, forecast = np.array([day.observed for day in days]), np.array([day.forecast for day in days])
    at = int(observed[:, :2].sum(axis=0).argmax())
    chart = Chart(
        f"{DEGREE_DAYS[at]}-degree-days",
        f"{DEGREE_DAYS[at].title()} degree days ({unit.symbol}·days)",
        {"start": np.array([day.start for day in days]), "observed": observed[:, at], "forecast": forecast[:, at]},
        [Layer("bars", ["observed"], "observed", "series-6"), Layer("dots", ["forecast"], "forecast", "ink")],
        date_ticks({day.start: day.date for day in days}),
        shown=unit.difference,
        from_zero=True,
        step=DAY,
        note=f"{unit.difference(float(observed[:, at].sum())):.1f} were observed over {counted(len(days), 'day')}.",
    )
    return Figure(chart)


def _cell(text: str) -> Html:
    """What follows the figure is fainter, and moves below it on a phone."""
    figure, _, aside = text.partition(" ")
    return t'{figure} <small class="whole">{aside}</small>'


def _bold(row: Sequence[Html]) -> list[Html]:
    return [t"<b>{cell}</b>" for cell in row]


def _bases(site: Site, kinds: Sequence[str], unit: Unit) -> str:
    return " ".join(
        f"{kind.title()} counts {'below' if kind == 'heating' else 'above'} "
        f"{unit.temperature(getattr(site.thresholds, f'{kind}_base')):z.3g} {unit.symbol}."
        for kind in kinds
    )
