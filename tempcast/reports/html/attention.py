"""Where the neural models looked, for their newest forecasts."""

from collections.abc import Sequence

import numpy as np

from tempcast.core.history import VARIABLES
from tempcast.core.summary import Issued
from tempcast.reports.html.chart import Chart, Layer, ticks
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import columns, note, table
lazy from tempcast.reports.terminal.explanation import MEANINGS

_WEIGHTS = {"importance": "importance in training", "feature_attention": "attention"}


def attention_section(forecasts: Sequence[Issued]) -> Html:
    """Nothing, unless some of them have weights."""
    explained = {each.forecast.run.model: each.summary.explanation for each in reversed(forecasts)}
    blocks = [
        columns(_past_hours(model, weights.get("attention", [])), _variables(model, weights))
        for model, weights in reversed(explained.items())
        if weights.keys() & {"attention", *_WEIGHTS}
    ]
    caution = "From each model's newest forecast. Weights show where a network looks, not what causes the weather."
    return blocks and [t"<h2>What the models attend to</h2>\n", note(caution), blocks]


def _past_hours(model: str, weights: list[float]) -> Html:
    """The weights end at the issue hour."""
    chart = Chart(
        f"attention-{model}",
        f"The past hours that {model} weighed",
        {"hour": np.arange(1 - len(weights), 1), "percent": 100 * np.array(weights)},
        [Layer("bars", ["percent"])],
        {-mark: f"{mark:g}" for mark in ticks(0, max(len(weights) - 1, 6))},
        x_title="hours before the forecast",
        y_suffix="%",
        from_zero=True,
        step=1,
    )
    return Figure(chart) if weights else None


def _variables(model: str, explanation: dict[str, list[float]]) -> Html:
    """A plugin's arrays of another length mean something else, and are left out."""
    shown = {
        header: explanation[name]
        for name, header in _WEIGHTS.items()
        if len(explanation.get(name, ())) == len(VARIABLES)
    }
    rows = [
        [MEANINGS[variable], *(f"{weight:.1%}" for weight in weights)]
        for variable, *weights in zip(VARIABLES, *shown.values(), strict=True)
        if any(weight > 0 for weight in weights)
    ]
    return table(["", *shown], rows, f"The variables that {model} weighed")
