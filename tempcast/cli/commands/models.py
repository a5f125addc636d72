from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, SiteOption
lazy from tempcast.cli.output import show_data
lazy from tempcast.jobs.models import installed_models, trained_models


def models(site: SiteOption = None, format: FormatOption = Format.table) -> None:
    """List the installed models, or a site's trained ones."""
    if site is None:
        show_data(installed_models(), format, session.settings().unit)
        return
    with session.workspace() as workspace:
        chosen = workspace.site(site)
        show_data(trained_models(workspace, chosen), format, workspace.settings.unit, [chosen])
