from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, ModelOption, SiteHoursOption, SiteOption
lazy from tempcast.cli.output import write_data
lazy from tempcast.jobs import forecast as job
lazy from tempcast.jobs.export import answer_table
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.forecast import show_forecast


def forecast(
    site: SiteOption = None,
    model: ModelOption = "auto",
    hours: SiteHoursOption = None,
    at: Annotated[str | None, typer.Option(metavar="TIME|last", help="A hindcast from a past hour.")] = None,
    below: Annotated[
        list[str] | None, typer.Option(metavar="DEGREES", help="Try another frost threshold. May be repeated.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use only the stored data.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Issue a forecast and store it."""
    with session.workspace() as workspace:
        unit, is_shown = workspace.settings.unit, format is Format.table
        question = job.Question(model, hours, at, tuple(map(unit.parse, below or ())), offline)
        situation = job.forecast(workspace, workspace.site(site), question if is_shown else question.for_table())
        assert situation.issued
        if is_shown:
            score = job.track_record(workspace, situation.site, situation.issued.forecast.run.model)
            show_forecast(console(), situation, unit, score)
        else:
            write_data(answer_table(workspace, situation.issued), format)
