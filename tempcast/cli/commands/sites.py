import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tempcast.cli import session
from tempcast.cli.options import Format, FormatOption, FromOption, ModelsOption, SiteOption, ToOption, confirm
from tempcast.core.errors import UsageError
lazy from tempcast.archive.workspace import Workspace
lazy from tempcast.cli.output import write_data
lazy from tempcast.core.crops import CREDIT
lazy from tempcast.core.site import Site
lazy from tempcast.jobs import sites as job
lazy from tempcast.jobs.site_list import add_sites
lazy from tempcast.reports.data.frames import crops_frame, sites_frame
lazy from tempcast.reports.phrases import counted
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.sites import crops_table, describe, sites_table

NameArgument = Annotated[str | None, typer.Argument(metavar="[SITE]", help="The same as --site.")]
Degrees = Annotated[str | None, typer.Option(metavar="DEGREES")]

sites = typer.Typer(help="List the sites, or add, show, change and remove them.", rich_markup_mode=None)

log = logging.getLogger(__name__)


@session.with_session
def _list(format: FormatOption = Format.table) -> None:
    with session.workspace() as workspace:
        every = job.every_site(workspace)
    if format is not Format.table:
        write_data(sites_frame(every), format)
    elif every:
        console().print(sites_table(every, workspace.settings.unit))
    if not every:
        log.info("There are no sites yet. Start with `tempcast fetch`, `import` or `sites add`.")


@sites.callback(invoke_without_command=True)
@functools.wraps(_list)
def _group(_context: typer.Context, **options: Any) -> None:
    """Before a subcommand, only take note of the shared options."""
    chosen = session.with_session(lambda format: None) if _context.invoked_subcommand else _list
    chosen(_context, **options)


def _subcommand(command: Callable[..., None]) -> None:
    sites.command(command.__name__.rstrip("_"), cls=session.Command)(session.with_session(command))


def _show(workspace: Workspace, site: Site) -> None:
    print(describe(job.details(workspace, site), workspace.settings.unit), flush=True)


def _one(name: str | None, site: str | None) -> str | None:
    if name is not None and site is not None:
        raise UsageError("Name the site once: as an argument or with --site.")
    return site if name is None else name


@_subcommand
def add(file: Annotated[Path, typer.Argument(help="A CSV file or workbook with name, lat and lon columns.")]) -> None:
    """Add every site of a list, or none if a line is wrong."""
    with session.workspace() as workspace:
        added = add_sites(workspace, file)
    known = f", and left {len(added.known):,} that the store already had" if added.known else ""
    print(f"Added {counted(len(added.new), 'site')}{known}.")
    if added.new:
        log.info("Download their history with `tempcast fetch --all-sites`, or import it.")


@_subcommand
def show(name: NameArgument = None, site: SiteOption = None, format: FormatOption = Format.table) -> None:
    """Show a site's place, data and settings."""
    with session.workspace() as workspace:
        chosen = workspace.site(_one(name, site))
        if format is Format.table:
            _show(workspace, chosen)
        else:
            write_data(sites_frame([chosen]), format)


@_subcommand
def set_(
    name: NameArgument = None,
    site: SiteOption = None,
    frost: Annotated[
        str | None, typer.Option(metavar="DEGREES", help="A low at or below this is frost, or `off`.")
    ] = None,
    heat: Annotated[
        str | None, typer.Option(metavar="DEGREES", help="A high at or above this is heat, or `off`.")
    ] = None,
    crop: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --stage, sets the frost threshold. `none` clears both.")
    ] = None,
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="See `tempcast sites crops`.")] = None,
    alert_chance: Annotated[str | None, typer.Option(metavar="30%", help="Alert from this chance on.")] = None,
    heating_base: Degrees = None,
    cooling_base: Degrees = None,
    growing_base: Degrees = None,
    hours: Annotated[int | None, typer.Option(min=1, max=168, help="How far ahead it is forecast.")] = None,
    model: ModelsOption = None,
    zone: Annotated[str | None, typer.Option("--zone", "--tz", metavar="ZONE", help="The site's clock.")] = None,
    elevation: Annotated[str | None, typer.Option(metavar="METRES", help="Above sea level, or as 4100ft.")] = None,
) -> None:
    """Set thresholds, a crop, the horizon, the clock, or the models that `daily` runs (`--model default` to reset)."""
    bases = {"heating_base": heating_base, "cooling_base": cooling_base, "growing_base": growing_base}
    given = {"frost": frost, "heat": heat, "alert_chance": alert_chance, **bases, "zone": zone, "hours": hours}
    given |= {"crop": crop, "stage": stage, "elevation": elevation}
    with session.workspace() as workspace:
        _show(workspace, job.change(workspace, _one(name, site), given | {"models": model and " ".join(model)}))


@_subcommand
def crops(format: FormatOption = Format.table) -> None:
    """List the crops and stages that `sites set` takes, with the temperatures that kill their buds."""
    if format is Format.table:
        console().print(crops_table(session.settings().unit), CREDIT)
    else:
        write_data(crops_frame(), format)


@_subcommand
def watch(
    patterns: Annotated[
        list[str] | None, typer.Argument(metavar="PATTERN...", help="Files, folders or 'globs'.")
    ] = None,
    site: SiteOption = None,
    guidance: Annotated[bool, typer.Option("--guidance", help="The files hold weather models' forecasts.")] = False,
    rival: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files hold somebody's forecasts, to be scored.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Stop watching these, or with no pattern all.")] = False,
) -> None:
    """Have `daily` import files whenever they are new or have changed."""
    with session.workspace() as workspace:
        _show(workspace, job.watch(workspace, site, patterns or [], guidance=guidance, rival=rival, undo=undo))


@_subcommand
def exclude(
    name: NameArgument = None,
    site: SiteOption = None,
    start: FromOption = None,
    end: ToOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Trust the period again, or with no period all.")] = False,
) -> None:
    """Leave a period's readings out of training, forecasts and scores. They stay in the store."""
    with session.workspace() as workspace:
        _show(workspace, job.exclude(workspace, _one(name, site), start, end, undo=undo))
    log.info("The next forecast leaves these readings out, and trains afresh if they mattered.")


@_subcommand
def rename(names: Annotated[list[str], typer.Argument(metavar="[SITE] NEW_NAME")], site: SiteOption = None) -> None:
    """Rename a site. Its data, models and forecasts stay with it."""
    if len(names) > 2:
        raise UsageError("Give the site and its new name. Quote a name that holds a space.")
    with session.workspace() as workspace:
        renamed = job.rename(workspace, _one(names[0] if names[1:] else None, site), names[-1])
    print(f"Renamed to {renamed.name}. The next `tempcast daily` writes its page and JSON under that name.")


@_subcommand
def remove(
    name: NameArgument = None,
    site: SiteOption = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a site with its history, guidance, models and forecasts."""
    with session.workspace() as workspace:
        doomed = workspace.site(_one(name, site)).name
        if not yes:
            confirm(f"Delete {doomed} with all its history, models and forecasts?", f"{doomed} was not removed.")
        job.remove(workspace, doomed)
    print(f"Removed {doomed}.")
