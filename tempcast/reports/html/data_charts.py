"""Charts of a site's history, and of what a model reads in it."""

import numpy as np

from tempcast.core.clock import YEAR, to_datetime
from tempcast.core.history import VARIABLES
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.html.chart import Chart, Layer, ticks
from tempcast.reports.score_tables import ScoreTable
from tempcast.reports.terminal.explanation import MEANINGS
from tempcast.verification.axes import MONTHS
from tempcast.verification.description import Description

_WEIGHTS = {"importance": "importance in training", "feature_attention": "attention"}


def distribution(description: Description, unit: Unit) -> Chart:
    # Whole degrees Celsius fall in the middle of a bar, so that a sensor that rounds to them draws no comb.
    low, high = description.degrees[[0, -1]]
    width = 1 + (high - low) // 30
    edges = unit.temperature(np.arange(low - 0.5, high + 0.5 + width, width))
    shares = (
        100 * np.bincount((description.degrees - low) // width, description.counts, len(edges) - 1) / description.known
    )
    marks = {mark: f"{mark:zg}°" for mark in ticks(edges[0], edges[-1], most=7)}
    return Chart("Share of hours at each temperature", [Layer("bars", edges, shares)], marks, "%", from_zero=True)


def seasons(description: Description, unit: Unit) -> Chart:
    months = np.arange(13).repeat(2)[1:-1]  # each month is a level step
    low, middle, high = unit.temperature(description.seasons).repeat(2, axis=0).T
    layers = [Layer("band", months, low, high, label="80% of hours"), Layer("line", months, middle, label="median")]
    marks = {at + 0.5: name[0] for at, name in enumerate(MONTHS)}
    return Chart(f"The seasons, by month ({unit.symbol})", layers, marks, "°")


def gaps(description: Description, site: Site) -> Chart:
    style = "%b %Y" if description.hours > YEAR // 2 else "%d %b"
    hours = np.linspace(description.first, description.last, 7)[1::2].astype(int).tolist()
    marks = {hour: f"{to_datetime(hour, site.clock):{style}}" for hour in hours}
    layers = [Layer("bars", description.edges, 100 * description.missing, style="series-1")]
    return Chart("Share of hours missing", layers, marks, "%", from_zero=True)


def attention(model: str, weights: list[float]) -> Chart:
    """The weights end at the issue hour."""
    count = len(weights)
    layers = [Layer("bars", np.arange(-count, 1) + 0.5, 100 * np.array(weights))]
    marks = {-mark: f"{mark:g}" for mark in ticks(0, max(count - 1, 5))}
    title = f"The past hours that {model} weighed"
    return Chart(title, layers, marks, "%", from_zero=True, x_title="hours before the forecast")


def variable_weights(model: str, explanation: dict[str, list[float]]) -> ScoreTable:
    """A plugin's arrays of another length mean something else, and are left out."""
    columns = {
        header: explanation[name]
        for name, header in _WEIGHTS.items()
        if len(explanation.get(name, ())) == len(VARIABLES)
    }
    rows = [
        [MEANINGS[variable], *(f"{weight:.1%}" for weight in weights)]
        for variable, *weights in zip(VARIABLES, *columns.values(), strict=True)
        if any(weight > 0 for weight in weights)
    ]
    return ScoreTable(f"The variables that {model} weighed", ["", *columns], rows)
