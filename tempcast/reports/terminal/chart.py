"""The terminal chart of a forecast with its 80% range."""

import numpy as np
from rich.text import Text

from tempcast.core.arrays import Floats

_ROWS = 13
_MARGIN = 8


def band_chart(curve: Floats, low: Floats, high: Floats, ticks: dict[int, str], width: int, *, plain: bool) -> Text:
    """`ticks` labels positions along the curve. `plain` keeps to ASCII."""
    columns = max(len(curve), 2) * max(1, (width - _MARGIN) // max(len(curve), 2))
    columns = min(columns, width - _MARGIN)
    position = np.linspace(0, len(curve) - 1, columns)
    curve, low, high = (np.interp(position, np.arange(len(curve)), values) for values in (curve, low, high))
    bottom, top = min(low.min(), curve.min()), max(high.max(), curve.max())
    step = next(step for step in (0.5, 1, 2, 2.5, 5, 10, 20, 50) if (top - bottom) / step <= _ROWS)
    dot, shade = ("*", ".") if plain else ("●", "░")

    chart = Text(no_wrap=True)
    for row in range(round(top / step), round(bottom / step) - 1, -1):
        on_curve, in_band = np.rint(curve / step) == row, (np.rint(low / step) <= row) & (row <= np.rint(high / step))
        chart.append(f"{row * step:{_MARGIN - 2}g} |", "dim")
        chart.append("".join(np.where(on_curve, dot, np.where(in_band, shade, " "))).rstrip() + "\n")
    chart.highlight_regex(f"[{shade}]{{2,}}|░", "blue")
    axis = ""
    for at, label in ticks.items():
        column = _MARGIN + int(np.abs(position - at).argmin())
        if len(axis) < column <= width - len(label) - 1:
            axis = f"{axis:{column}}|{label}"
    return chart.append(axis, "dim")
