from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, HoursOption, ModelOption, SiteOption
from tempcast.core.errors import UsageError
lazy from tempcast.cli.output import write_data
lazy from tempcast.jobs import forecast as job
lazy from tempcast.jobs.verify import recent_record
lazy from tempcast.reports.data.exports import forecasts_frame
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.forecast import show_forecast


def forecast(
    site: SiteOption = None,
    model: ModelOption = "auto",
    hours: HoursOption = 48,
    at: Annotated[str | None, typer.Option(metavar="TIME|last", help="A hindcast from a past hour.")] = None,
    below: Annotated[str | None, typer.Option(metavar="DEGREES", help="Try another frost threshold.")] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use only the stored data.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Issue a forecast and store it."""
    if below is not None and format is not Format.table:
        raise UsageError("--below changes the chance of frost, which the hourly table lacks. Leave out --format.")
    with session.workspace() as workspace:
        unit = workspace.settings.unit
        threshold = None if below is None else unit.parse(below)
        issued = job.forecast(workspace, workspace.site(site), job.Question(model, hours, at, threshold, offline))
        if format is Format.table:
            show_forecast(console(), issued, unit, recent_record(workspace, issued.site, issued.forecast.run.model))
        else:
            write_data(forecasts_frame(issued.site, issued.forecast), format)
