"""What a model weighed, in the terminal."""

from itertools import batched

from rich.console import Console

from tempcast.core.clock import Hour, to_datetime
from tempcast.reports.terminal.console import table
from tempcast.reports.weights import CAUTION, KINDS, MEANINGS
from tempcast.results.explanation import Explanation

_BAR = 20  # characters for the largest weight
_MOST_ROWS = 24  # more hours than this share rows


def show_explanation(screen: Console, explanation: Explanation) -> None:
    def on_clock(hour: Hour) -> str:
        return f"{to_datetime(hour, explanation.site.clock):%Y-%m-%d %H:%M}"

    def from_issue(hours: tuple[Hour, ...]) -> str:
        return " to ".join(f"{hour - explanation.issued:+}" for hour in sorted({hours[0], hours[-1]}))

    screen.print(
        f"{explanation.model} version {explanation.version} for {explanation.site.name}, "
        f"issued {on_clock(explanation.issued)} ({explanation.site.zone})\n"
    )
    if kinds := explanation.by_variable:
        rows = [
            [f"{MEANINGS[variable]} ({variable})", *(f"{weight:.1%}" for weight in weights)]
            for variable, weights in explanation.weighed.items()
        ]
        screen.print(table(["variable", *(KINDS[kind] for kind in kinds)], rows, title="Variables"))
    if by_hour := explanation.by_hour:
        spans = batched(by_hour, -(-len(by_hour) // _MOST_ROWS), strict=False)
        weights = {hours: sum(by_hour[hour] for hour in hours) for hours in spans}
        block, most = "#" if screen.options.ascii_only else "█", max(weights.values()) or 1
        rows = [
            [on_clock(hours[0]), block * round(_BAR * weight / most), from_issue(hours), f"{weight:.1%}"]
            for hours, weight in weights.items()
        ]
        title = "Past and coming hours" if max(by_hour) > explanation.issued else "Past hours"
        screen.print(table(["hour", "", "hours from issue", "attention"], rows, text_columns=2, title=title))
    screen.print(CAUTION)
