from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, OnlySiteOption
from tempcast.core.errors import TempcastError
lazy from tempcast.cli.output import show_data
lazy from tempcast.jobs import status as job
lazy from tempcast.reports.data.frames import status_frame
lazy from tempcast.reports.phrases import few


def status(
    site: OnlySiteOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show how fresh the data, models and forecasts are. Exit 1 if any is stale."""
    with session.workspace() as workspace:
        statuses = job.status(workspace, site)
    show_data(status_frame(statuses), format, workspace.settings.unit, [each.situation.site for each in statuses])
    if stale := [f"{each.situation.site.name} ({', '.join(each.stale)})" for each in statuses if each.stale]:
        raise TempcastError(f"Stale or missing: {'; '.join(few(stale))}. Run `tempcast daily` and read what it says.")
