"""What a chart shows, and where each of its shapes and labels goes."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_MOST_TICKS, _MOST_DATES = 6, 4
_FILLED = {"bars": 0.9, "ranges": 0.5}  # the share of its slot that each takes


class Layer(NamedTuple):
    """A band or ranges lie between two columns of the chart's data. The other kinds draw one."""

    kind: Literal["line", "dots", "bars", "band", "ranges"]
    columns: Sequence[str]
    label: str = ""  # for the legend
    style: str = ""  # CSS classes


class Chart(NamedTuple):
    name: str  # for its files
    title: str
    data: Mapping[str, Numbers]  # in °C and UTC hours. The first column runs across, and NaN leaves a gap.
    layers: Sequence[Layer]
    x_ticks: Mapping[float, str]
    x_title: str = ""
    shown: Callable[[Any], Any] = np.asarray  # turns the heights into the unit that the reader sees
    y_suffix: str = ""
    from_zero: bool = False
    step: float = 0  # the width that each row takes across, where rows are slots rather than points
    rules: Sequence[tuple[float, str, str]] = ()  # level lines: height, label and CSS class
    note: str = ""


class Drawing(NamedTuple):
    """Paths are in the units of the box. Other positions are percentages, from the left and from the top."""

    paths: list[tuple[Layer, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    rules: list[tuple[float, str, str]]


def draw(chart: Chart, width: int, height: int) -> Drawing:
    across = next(iter(chart.data.values()))
    left = float(across[0]) - chart.step / 2
    extent = float(across[-1]) + chart.step / 2 - left or 1
    heights = {name: chart.shown(chart.data[name]) for layer in chart.layers for name in layer.columns}
    every = np.concatenate([*heights.values(), [0] * chart.from_zero])
    known = every[np.isfinite(every)]
    levels = ticks(float(known.min()), float(known.max())) if len(known) else [0, 1]

    def down(y: Any) -> Any:
        return (levels[-1] - y) / (levels[-1] - levels[0])

    x, slot = width * (across - left) / extent, width * chart.step / extent
    return Drawing(
        [
            (layer, _path(layer.kind, x, [height * down(heights[name]) for name in layer.columns], slot, height))
            for layer in chart.layers
        ],
        [(100 * (at - left) / extent, text) for at, text in chart.x_ticks.items() if 0 <= at - left <= extent],
        [(100 * down(level), f"{level:zg}{chart.y_suffix}") for level in levels],
        [(100 * at, text, style) for level, text, style in chart.rules if 0 <= (at := down(chart.shown(level))) <= 1],
    )


def ticks(low: float, high: float, most: int = _MOST_TICKS) -> list[float]:
    """Round numbers that enclose a range."""
    high = max(high, low + 0.01)
    size = 10 ** math.floor(math.log10((high - low) / most))
    step = next(size * factor for factor in (1, 2, 5, 10) if size * factor * most >= high - low)
    return [round(step * count, 6) for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def date_ticks(days: Mapping[int, date]) -> dict[float, str]:
    """A few of them, evenly spread."""
    every = math.ceil(len(days) / _MOST_DATES)
    return {at: f"{day.day} {day:%b}" for at, day in list(days.items())[every // 2 :: every]}


def _path(kind: str, x: Numbers, ys: Sequence[Numbers], slot: float, floor: int) -> str:
    known = np.flatnonzero(np.isfinite(ys[0] + ys[-1]))
    if kind in _FILLED:
        half = slot * _FILLED[kind] / 2
        bases = ys[0] if kind == "ranges" else np.full(len(x), floor)
        boxes = zip(x[known].tolist(), bases[known].tolist(), ys[-1][known].tolist(), strict=True)
        return "".join(f"M{at - half:.0f},{base:.0f}V{top:.0f}H{at + half:.0f}V{base:.0f}Z" for at, base, top in boxes)
    lower, upper = (list(map("{:.0f},{:.0f}".format, x.tolist(), y.tolist(), strict=True)) for y in (ys[0], ys[-1]))
    if kind == "dots":
        return "".join(f"M{lower[at]}h.01" for at in known)
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else []
    spans = [slice(run[0], run[-1] + 1) for run in runs]
    if kind == "band":
        return "".join(f"M{' '.join(lower[span] + upper[span][::-1])}Z" for span in spans)
    return "".join(f"M{' '.join(lower[span])}h.01" for span in spans)  # the last step makes a lone point show
