from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, SiteOption


def explain(
    site: SiteOption = None,
    model: Annotated[str | None, typer.Option(help="[default: the newest to forecast that can explain itself]")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME|last", help="Its issue hour. [default: the newest]")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Show which variables and past hours a forecast weighed."""
    from tempcast.cli.output import write_data
    from tempcast.jobs.explain import explain
    from tempcast.reports.terminal.console import console
    from tempcast.reports.terminal.explanation import show_explanation

    with session.workspace() as workspace:
        explanation = explain(workspace, site, model, at)
    if format is Format.table:
        show_explanation(console(), explanation)
    else:
        write_data(explanation.frame(), format)
