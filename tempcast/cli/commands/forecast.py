from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, HoursOption, ModelOption, SiteOption
from tempcast.core.errors import UsageError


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
    from tempcast.jobs.forecast import issue_forecast

    if below is not None and format is not Format.table:
        raise UsageError("--below changes the chance of frost, which the hourly table lacks. Leave out --format.")
    with session.workspace() as workspace:
        unit = workspace.settings.unit
        threshold = None if below is None else unit.parse(below)
        issued = issue_forecast(workspace, workspace.site(site), model, hours, at=at, below=threshold, offline=offline)
        if format is Format.table:
            from tempcast.jobs.track_record import track_record
            from tempcast.reports.terminal.console import console
            from tempcast.reports.terminal.forecast import show_forecast

            show_forecast(console(), issued, unit, track_record(workspace, issued.site, issued.forecast.run.model))
        else:
            from tempcast.cli.output import write_data
            from tempcast.jobs.export import forecasts_frame

            write_data(forecasts_frame(issued.site, issued.forecast), format)
