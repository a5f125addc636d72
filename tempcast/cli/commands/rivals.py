import logging
from enum import StrEnum
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, OnlySiteOption, confirm
from tempcast.core.errors import UsageError
lazy from tempcast.cli.output import show_data
lazy from tempcast.jobs import rivals as job
lazy from tempcast.reports.data.frames import rivals_frame

log = logging.getLogger(__name__)


class Action(StrEnum):
    list = "list"
    remove = "remove"


def rivals(
    action: Annotated[Action, typer.Argument(case_sensitive=False)] = Action.list,
    name: Annotated[str | None, typer.Argument(help="Which to remove.")] = None,
    site: OnlySiteOption = None,
    guidance: Annotated[bool, typer.Option("--guidance", help="Remove a weather model, not a rival.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """List the rivals and the weather models, or remove one."""
    if (action is Action.remove) != bool(name):
        raise UsageError("Type `tempcast rivals` for the list, or `tempcast rivals remove NAME`.")
    with session.workspace() as workspace:
        if name:
            held = job.find(workspace, workspace.site(site), name, is_guidance=guidance)
            if not yes:
                confirm(
                    f"Delete the {held.rows:,} rows of {held.name} from {held.site.name}?",
                    f"{held.name} was not removed.",
                )
            job.remove(workspace, held)
            print(f"Removed {held.name}.")
            if guidance:
                log.info("The next forecast trains afresh. A fetched model comes back unless guidance_models omits it.")
            return
        sites = workspace.chosen_sites(site, every=site is None)
        everyone = job.held_by(workspace, sites)
    if everyone or format is not Format.table:
        show_data(rivals_frame(everyone), format, workspace.settings.unit, sites)
    if not everyone:
        log.info("There are none yet. Add a rival with `tempcast import FILE --rival NAME`.")
