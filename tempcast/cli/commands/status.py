from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, OnlySiteOption
from tempcast.core.errors import TempcastError


def status(
    site: OnlySiteOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show how fresh the data, models and forecasts are. Exit 1 if any is stale."""
    from tempcast.cli.output import show_data
    from tempcast.jobs import status as workflow
    from tempcast.reports.terminal.run import few

    with session.workspace() as workspace:
        statuses = workflow.status(workspace, site)
    show_data(workflow.frame(statuses), format, workspace.settings.unit, [each.site for each in statuses])
    if stale := [f"{each.site.name} ({', '.join(each.stale)})" for each in statuses if each.stale]:
        raise TempcastError(f"Stale or missing: {'; '.join(few(stale))}. Run `tempcast daily` and read what it says.")
