"""Chart geometry. Shapes fill a stretchable box and labels sit at percentages, so text keeps its size on a phone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_BOX = 1000  # as the viewBox in charts.html
_MOST_TICKS = 5


@dataclass(frozen=True)
class Layer:
    """A line through `y`, a band from `y` to `upper`, or bars whose edges are `x`. NaN leaves a gap."""

    kind: Literal["line", "band", "bars"]
    x: Numbers
    y: Numbers
    upper: Numbers | None = None
    label: str = ""  # for the legend
    style: str = ""  # CSS classes


@dataclass(frozen=True)
class Chart:
    title: str
    layers: Sequence[Layer]
    x_ticks: Mapping[float, str]
    y_suffix: str = ""
    y_range: tuple[float, float] | None = None
    from_zero: bool = False
    x_title: str = ""
    note: str = ""
    rules: Mapping[str, tuple[float, str]] = field(default_factory=dict)  # by CSS class: height and label


@dataclass(frozen=True)
class Drawing:
    """Positions are percentages, from the left and from the top."""

    paths: list[tuple[Layer, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    rules: list[tuple[float, str, str]]


def draw(chart: Chart) -> Drawing:
    across = np.concatenate([layer.x for layer in chart.layers])
    left, right = float(across.min()), max(float(across.max()), float(across.min()) + 1)
    heights = np.concatenate([y for layer in chart.layers for y in (layer.y, layer.upper) if y is not None])
    known = heights[np.isfinite(heights)].tolist() + [0] * chart.from_zero
    levels = ticks(*(chart.y_range or (min(known, default=0), max(known, default=1))))

    def x_share(x: Any) -> Any:
        return (x - left) / (right - left)

    def y_share(y: Any) -> Any:
        return (levels[-1] - y) / (levels[-1] - levels[0])

    paths = []
    for layer in chart.layers:
        upper = layer.y if layer.upper is None else layer.upper
        x, y, upper = (np.rint(_BOX * share) for share in (x_share(layer.x), y_share(layer.y), y_share(upper)))
        paths.append((layer, _bars(x, y) if layer.kind == "bars" else _strokes(x, y, upper, layer.kind == "band")))
    return Drawing(
        paths,
        [(round(100 * x_share(x), 2), text) for x, text in chart.x_ticks.items() if left <= x <= right],
        [(round(100 * y_share(level), 2), f"{level:zg}{chart.y_suffix}") for level in levels],
        [
            (round(100 * y_share(level), 2), text, style)
            for style, (level, text) in chart.rules.items()
            if levels[0] <= level <= levels[-1]
        ],
    )


def ticks(low: float, high: float, most: int = _MOST_TICKS) -> list[float]:
    """Round numbers that enclose a range."""
    high = max(high, low + 0.01)
    size = 10 ** math.floor(math.log10((high - low) / most))
    step = next(size * factor for factor in (1, 2, 5, 10) if size * factor * most >= high - low)
    return [round(step * count, 6) for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _strokes(x: Numbers, y: Numbers, upper: Numbers, closed: bool) -> str:
    known = np.flatnonzero(np.isfinite(y + upper))
    stretches = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else []
    if closed:
        return "".join(f"M{_points(x[at], y[at])} {_points(x[at][::-1], upper[at][::-1])}Z" for at in stretches)
    return "".join(f"M{_points(x[at], y[at])}h0" for at in stretches)  # h0 makes a lone point show as a dot


def _points(x: Numbers, y: Numbers) -> str:
    return " ".join(map("{:.0f},{:.0f}".format, x.tolist(), y.tolist(), strict=False))


def _bars(edges: Numbers, tops: Numbers) -> str:
    bars = zip(edges[:-1].tolist(), edges[1:].tolist(), tops.tolist(), strict=True)
    return "".join(f"M{left:.0f},{_BOX}V{top:.0f}H{right:.0f}V{_BOX}Z" for left, right, top in bars if top < _BOX)
