"""A chart on a page, or as files of its own.

On a page the shapes stretch with the box and the labels sit at percentages, so text keeps its size on a phone.
"""

import io
import re
from collections.abc import Sequence
lazy import csv
lazy import textwrap

import numpy as np

from tempcast.core.clock import iso
from tempcast.reports.html.chart import Chart, Drawing, draw
from tempcast.reports.html.markup import Component, Html, render
from tempcast.reports.html.parts import note, styles

_STRETCHED = 1000, 1000
_ALONE, _MARGIN, _LINE, _LETTER = (660, 280), 50, 20, 7  # pixels
_TIMES = ("valid", "start")  # columns that hold hours
_SWATCHES = {"line": "M1,5H21", "rule": "M1,5H21", "dots": "M11,5h.01"}


class Figure(Component):
    """With `readouts`, one for each row, a touch or the pointer shows that row's."""

    def __init__(self, chart: Chart, readouts: Sequence[str] = ()) -> None:
        self.chart, self.readouts = chart, readouts

    @property
    def name(self) -> str:
        return re.sub(r"[^\w-]+", "-", self.chart.name)

    def markup(self) -> Html:
        chart, drawing = self.chart, draw(self.chart, *_STRETCHED)
        legend = [t'<span><svg aria-hidden="true">{swatch}</svg>{label}</span>' for swatch, label in _legend(drawing)]
        probes = [t'<i tabindex="-1" data-readout="{text}"></i>' for text in self.readouts]
        return t"""<figure><figcaption>{chart.title}</figcaption>
<div class="legend note">{legend}</div>
<div class="plot{bool(probes) and " probed"}"><svg role="img" aria-label="{chart.title}">{_plot(drawing, *_STRETCHED)}
</svg>{probes and t'<div class="probes">{probes}</div>'}</div>
{chart.x_title and t'<p class="note x-title">{chart.x_title}</p>'}{note(chart.note)}</figure>\n"""

    def svg(self, subject: str, credits: Sequence[str]) -> str:
        """Standing alone, it must also say what it is of, and whose data it shows."""
        chart, (width, height) = self.chart, _ALONE
        drawing, title = draw(chart, width, height), f"{subject}: {chart.title}"
        parts, y = [], 0
        for line in textwrap.wrap(title, width // (_LETTER + 2)):
            parts.append(t'<text class="title" x="{_MARGIN}" y="{(y := y + _LINE) + 6}">{line}</text>')
        x, y = 0, y + _LINE
        for swatch, label in _legend(drawing):
            size = 44 + _LETTER * len(label)
            x, y = (0, y + _LINE) if x and x + size > width else (x, y)
            parts.append(t'<g transform="translate({_MARGIN + x} {y})">{swatch}<text x="28" y="9">{label}</text></g>')
            x += size
        box = t'x="{_MARGIN}" y="{y + _LINE + 6}" width="{width}" height="{height}"'
        parts.append(t'<svg {box} overflow="visible">{_plot(drawing, width, height)}</svg>')
        y += height + 3 * _LINE + 4
        parts.append(t'<text x="{_MARGIN + width // 2}" y="{y}" text-anchor="middle">{chart.x_title}</text>')
        for line in (line for text in (chart.note, *credits) for line in textwrap.wrap(text, width // _LETTER + 6)):
            parts.append(t'<text x="{_MARGIN}" y="{(y := y + _LINE)}">{line}</text>')
        across, down = width + _MARGIN + 30, y + _LINE
        return render(t"""<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" \
viewBox="0 0 {across} {down}" font-family="sans-serif"><title>{title}</title><style>{styles("chart.css")}</style>
<rect width="100%" height="100%" fill="#fff"/>{parts}</svg>\n""")

    def csv(self) -> str:
        """In UTC and °C, like every CSV file."""
        columns = [
            list(map(iso, values)) if name in _TIMES else [f"{each:zg}" if each == each else "" for each in rounded]
            for name, values in self.chart.data.items()
            for rounded in [np.round(values, 3).tolist()]
        ]
        stream = io.StringIO()
        csv.writer(stream, lineterminator="\n").writerows([self.chart.data, *zip(*columns, strict=True)])
        return stream.getvalue()


def _legend(drawing: Drawing) -> list[tuple[Html, str]]:
    entries = [(str(layer.kind), layer.style, layer.label) for layer, path in drawing.paths if layer.label and path]
    entries += [("rule", style, label) for _, label, style in drawing.rules]
    return [
        (t'<path class="{kind} {style}" d="{_SWATCHES.get(kind, "M0,0H22V10H0Z")}"/>', label)
        for kind, style, label in entries
    ]


def _plot(drawing: Drawing, width: int, height: int) -> Html:
    levels = [
        t'<line class="grid" x2="100%" y1="{at:.1f}%" y2="{at:.1f}%"/>'
        t'<text x="-6" y="{at:.1f}%" dy="4" text-anchor="end">{text}</text>'
        for at, text in drawing.y_ticks
    ]
    marks = [
        t'<line class="grid" x1="{at:.1f}%" x2="{at:.1f}%" y2="100%"/>'
        t'<text x="{at:.1f}%" y="100%" dy="17" text-anchor="middle">{text}</text>'
        for at, text in drawing.x_ticks
    ]
    shapes = [t'<path class="{layer.kind} {layer.style}" d="{path}"/>\n' for layer, path in drawing.paths if path]
    rules = [t'<line class="rule {style}" x2="100%" y1="{at:.1f}%" y2="{at:.1f}%"/>' for at, _, style in drawing.rules]
    stretched = t'viewBox="0 0 {width} {height}" preserveAspectRatio="none" overflow="visible"'
    return t"{levels}\n{marks}\n{rules}<svg {stretched}>{shapes}</svg>"
