"""What a model weighed, in the terminal."""

from rich.console import Console

from tempcast.core.clock import Hour, to_datetime
from tempcast.reports.terminal.console import table
from tempcast.results.explanation import Explanation

MEANINGS = {
    "t2m": "temperature",
    "d2m": "dew point",
    "sp": "pressure",
    "u10": "west-east wind",
    "v10": "south-north wind",
    "tp": "precipitation",
}
_KINDS = {"importance": "forest importance", "feature_attention": "feature attention"}
_BAR = 30  # characters for the largest weight


def show_explanation(screen: Console, explanation: Explanation) -> None:
    def on_clock(hour: Hour) -> str:
        return f"{to_datetime(hour, explanation.site.clock):%Y-%m-%d %H:%M}"

    screen.print(
        f"{explanation.model} version {explanation.version} for {explanation.site.name}, "
        f"issued {on_clock(explanation.issued)} ({explanation.site.zone})\n"
    )
    if kinds := explanation.by_variable:
        rows = [
            [f"{meaning} ({variable})", *(f"{weights[variable]:.1%}" for weights in kinds.values())]
            for variable, meaning in MEANINGS.items()
            if any(weights[variable] for weights in kinds.values())
        ]
        screen.print(table(["variable", *map(_KINDS.__getitem__, kinds)], rows, title="Variables"))
    if hours := explanation.by_hour:
        block, most = "#" if screen.options.ascii_only else "█", max(hours.values())
        rows = [
            [
                on_clock(hour),
                block * round(_BAR * weight / (most or 1)),
                str(explanation.issued - hour),
                f"{weight:.1%}",
            ]
            for hour, weight in hours.items()
        ]
        screen.print(table(["hour", "", "hours before", "attention"], rows, text_columns=2, title="Past hours"))
    screen.print("Weights show where the network looked, not what caused the weather.")
