from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption
from tempcast.core.errors import TempcastError
lazy from tempcast.cli.output import write_data
lazy from tempcast.jobs import check_services as workflow
lazy from tempcast.reports.terminal.console import console, table


def check_services(
    cds: Annotated[bool, typer.Option("--cds", help="Copernicus too, which needs a key and can take long.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Try each live data service with a small request. Nothing is stored."""
    checks = workflow.check_services(session.settings(), cds=cds)
    if format is Format.table:
        rows = [(check.service, "ok" if check.ok else "FAILED", check.detail) for check in checks]
        console().print(table(("Service", "Result", "Detail"), rows, text_columns=3))
    else:
        write_data(workflow.frame(checks), format)
    if failed := [check.service for check in checks if not check.ok]:
        raise TempcastError(f"These checks failed: {'; '.join(failed)}. The details above say why.")
