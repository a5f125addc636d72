from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, SiteOption


def models(site: SiteOption = None, format: FormatOption = Format.table) -> None:
    """List the installed models, or a site's trained ones."""
    from tempcast.cli.output import show_data
    from tempcast.jobs.listing import current_versions_frame, models_frame

    if site is None:
        show_data(models_frame(), format, session.settings().unit)
        return
    with session.workspace() as workspace:
        chosen = workspace.site(site)
        show_data(current_versions_frame(workspace, chosen), format, workspace.settings.unit, [chosen])
