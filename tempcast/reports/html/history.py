"""What a site's temperatures are like: their distribution, seasons and gaps."""

import numpy as np

from tempcast.core.clock import HOUR, YEAR, to_datetime
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.html.chart import Chart, Layer, ticks
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import bullets, columns, moment
from tempcast.reports.phrases import counted, degrees
from tempcast.verification.axes import MONTHS
from tempcast.verification.description import Description


def history_section(data: Description, site: Site, unit: Unit) -> Html:
    first, last = (moment(hour * HOUR, site) for hour in (data.first, data.last))
    lowest, highest = (f"{degrees(each, unit)} {unit.symbol}" for each in (data.lowest, data.highest))
    has_gaps = data.known < data.hours
    return t"""<h2>The site's history</h2>
<p>{counted(data.known, "hour")} from {first} to {last}, between {lowest} and {highest}.
{data.provisional > 0 and f"Provisional: {counted(data.provisional, 'hour')}."}
{not has_gaps and "There are no gaps."}</p>
{columns(_distribution(data, unit), _seasons(data, unit))}{has_gaps and _gaps(data, site)}"""


def _distribution(data: Description, unit: Unit) -> Html:
    # Whole degrees Celsius fall in the middle of a bar, so that a sensor that rounds to them draws no comb.
    low, high = data.degrees[[0, -1]]
    width = 1 + (high - low) // 30
    shares = 100 * np.bincount((data.degrees - low) // width, data.counts) / data.known
    middles = low + (width - 1) / 2 + width * np.arange(len(shares))
    levels = ticks(unit.temperature(low - 0.5), unit.temperature(high + 0.5))
    marks = {(level - unit.temperature(0.0)) / unit.difference(1.0): f"{level:zg}°" for level in levels}
    title, layers = f"Share of hours at each temperature ({unit.symbol})", [Layer("bars", ["percent"])]
    table = {"t2m": middles, "percent": shares}
    return Figure(Chart("distribution", title, table, layers, marks, y_suffix="%", from_zero=True, step=width))


def _seasons(data: Description, unit: Unit) -> Html:
    table = {"month": np.arange(1, 13), **dict(zip(("q10", "q50", "q90"), data.seasons.T, strict=True))}
    layers = [Layer("ranges", ["q10", "q90"], "80% of hours"), Layer("dots", ["q50"], "median")]
    marks = {float(month): name[0] for month, name in enumerate(MONTHS, start=1)}
    title = f"The seasons, by month ({unit.symbol})"
    chart = Chart("seasons", title, table, layers, marks, shown=unit.temperature, y_suffix="°", step=1)
    return Figure(chart) if np.isfinite(table["q50"]).any() else None


def _gaps(data: Description, site: Site) -> Html:
    style, starts = "%b %Y" if data.hours > YEAR // 2 else "%d %b", data.edges[:-1]
    hours = np.linspace(starts[0], starts[-1], 7)[1::2].astype(int).tolist()
    marks = {hour: f"{to_datetime(hour, site.clock):{style}}" for hour in hours}
    table, layers = {"start": starts, "percent": 100 * data.missing}, [Layer("bars", ["percent"], style="series-1")]
    step = data.hours / len(starts)
    chart = Chart("gaps", "Share of hours missing", table, layers, marks, y_suffix="%", from_zero=True, step=step)
    missing = data.hours - data.known
    longest = (f"{counted(length, 'hour')} from {moment(start * HOUR, site)}" for start, length in data.longest_gaps)
    words = t"""<h3>Gaps</h3><p>Missing, or left out as doubtful: {counted(missing, "hour")}
({missing / data.hours:.1%}). The longest gaps:</p>{bullets(longest)}"""
    return columns(Figure(chart), words)
