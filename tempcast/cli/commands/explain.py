from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, SiteOption
lazy from tempcast.cli.output import write_data
lazy from tempcast.jobs import explain as job
lazy from tempcast.reports.data.frames import explanation_frame
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.explanation import show_explanation


def explain(
    site: SiteOption = None,
    model: Annotated[str | None, typer.Option(help="[default: the newest to forecast that can explain itself]")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME|last", help="Its issue hour. [default: the newest]")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Show which variables and hours a forecast weighed."""
    with session.workspace() as workspace:
        explanation = job.explain(workspace, site, model, at)
    if format is Format.table:
        show_explanation(console(), explanation)
    else:
        write_data(explanation_frame(explanation), format)
