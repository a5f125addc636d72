"""Options that several commands take."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tempcast.core.errors import TempcastError, UsageError
lazy from tempcast.plugin.registry import installed


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _complete_model(incomplete: str) -> list[str]:
    return [name for name in installed().models if name.startswith(incomplete)]


SiteOption = Annotated[str | None, typer.Option("--site", help="The site. Optional while the store holds one.")]
OnlySiteOption = Annotated[str | None, typer.Option("--site", help="Only this site. [default: all]")]
AllSitesOption = Annotated[bool, typer.Option("--all-sites", help="Every site in the store.")]
LatOption = Annotated[float | None, typer.Option("--lat", help="Degrees north.")]
LonOption = Annotated[float | None, typer.Option("--lon", help="Degrees east.")]
ModelOption = Annotated[str, typer.Option("--model", help="See `tempcast models`.", autocompletion=_complete_model)]
ModelsOption = Annotated[
    list[str] | None, typer.Option("--model", help="May be repeated.", autocompletion=_complete_model)
]
HoursOption = Annotated[int, typer.Option("--hours", min=1, max=168, help="How far ahead.")]
SiteHoursOption = Annotated[
    int | None, typer.Option("--hours", min=1, max=168, help="How far ahead. [default: the site's]")
]
OfflineOption = Annotated[bool, typer.Option("--offline", help="Fetch nothing.")]
QuietOption = Annotated[bool, typer.Option("--quiet", "-q", help="Print only trouble.")]
FromOption = Annotated[str | None, typer.Option("--from", metavar="TIME", help="On the site's clock unless zoned.")]
ToOption = Annotated[str | None, typer.Option("--to", metavar="TIME", help="On the site's clock unless zoned.")]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A model option.")]
BacktestOption = Annotated[bool, typer.Option("--backtest", help="Use the backtests instead of the live record.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="CSV and JSON are UTC and °C.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="The file to write.")]
JobsOption = Annotated[int, typer.Option("--jobs", min=1, help="Processes to spread the sites over.")]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to spread the sites over.")
]


def pairs(typed: list[str] | None, option: str) -> dict[str, str]:
    """Read repeated KEY=VALUE options."""
    chosen = {}
    for pair in typed or []:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise UsageError(f"{option} takes KEY=VALUE, not {pair!r}.")
        chosen[key.strip()] = value.strip()
    return chosen


def confirm(question: str, refusal: str) -> None:
    """Ask before something that cannot be undone."""
    print(f"{question} This cannot be undone. [y/N] ", end="", file=sys.stderr, flush=True)
    if not sys.stdin or sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise TempcastError(f"{refusal} Answer y, or add --yes.")
