"""Where the neural models looked, for their newest forecasts."""

from collections.abc import Sequence

import numpy as np

from tempcast.core.summary import Issued
from tempcast.reports.html.chart import Chart, Layer, ticks
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import columns, note, table
from tempcast.reports.weights import CAUTION, KINDS, MEANINGS
from tempcast.results.explanation import Explanation


def attention_section(forecasts: Sequence[Issued]) -> Html:
    """Nothing, unless some of them have weights."""
    newest = {each.forecast.run.model: Explanation.of(each) for each in reversed(forecasts)}
    blocks = [columns(_hours(each), _variables(each)) for each in reversed(newest.values()) if each.has_weights]
    about = note(f"From each model's newest forecast. {CAUTION}")
    return blocks and [t"<h2>What the models attend to</h2>\n", about, blocks]


def _hours(explanation: Explanation) -> Html:
    if not explanation.by_hour:
        return None
    hours = np.array(list(explanation.by_hour)) - explanation.issued
    chart = Chart(
        f"attention-{explanation.model}",
        f"The {'past and coming' if hours[-1] > 0 else 'past'} hours that {explanation.model} weighed",
        {"hour": hours, "percent": 100 * np.array(list(explanation.by_hour.values()))},
        [Layer("bars", ["percent"])],
        {mark: f"{mark:zg}" for mark in ticks(min(int(hours[0]), -6), int(hours[-1]))},
        x_title="hours from when the forecast was issued",
        y_suffix="%",
        from_zero=True,
        step=1,
    )
    return Figure(chart)


def _variables(explanation: Explanation) -> Html:
    rows = [
        [MEANINGS[variable], *(f"{weight:.1%}" for weight in weights)]
        for variable, weights in explanation.weighed.items()
    ]
    headers = ["", *(KINDS[kind] for kind in explanation.by_variable)]
    return table(headers, rows, f"The variables that {explanation.model} weighed")
