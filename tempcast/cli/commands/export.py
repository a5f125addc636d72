from enum import StrEnum
from typing import Annotated

import typer
lazy import pandas as pd

from tempcast.cli import session
from tempcast.cli.options import (
    AllSitesOption,
    BacktestOption,
    Format,
    FormatOption,
    FromOption,
    ModelsOption,
    OutOption,
    SiteOption,
    ToOption,
)
from tempcast.core.errors import UsageError
lazy from tempcast.cli.output import show_data, write_data
lazy from tempcast.jobs import export as job


class Table(StrEnum):
    history = "history"
    forecasts = "forecasts"
    extremes = "extremes"
    scenarios = "scenarios"


def export(
    table: Annotated[Table, typer.Argument(case_sensitive=False)],
    site: SiteOption = None,
    model: ModelsOption = None,
    backtest: BacktestOption = False,
    latest: Annotated[bool, typer.Option("--latest", help="Each model's newest forecast. Exit 1 if stale.")] = False,
    start: FromOption = None,
    end: ToOption = None,
    members: Annotated[int | None, typer.Option(metavar="N", help="How many scenarios. By default all.")] = None,
    all_sites: AllSitesOption = False,
    out: OutOption = None,
    format: FormatOption = Format.csv,
) -> None:
    """Write history, forecasts, extremes or scenarios as CSV or JSON."""
    if out and format is Format.table:
        raise UsageError("--out writes --format csv or json.")
    selection = job.Selection(model or (), backtest, latest, start, end, members)
    with session.workspace() as workspace:
        workspace.protect(out)
        sites = workspace.chosen_sites(site, all_sites)
        pieces = job.export(workspace, table, sites, selection)
        if format is Format.table:
            show_data(pd.concat(pieces), format, workspace.settings.unit, sites)
        else:
            write_data(pieces, format, out)
        if latest and not backtest:
            job.require_fresh(workspace, sites, selection.models)
