from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import (
    AllSitesOption,
    Format,
    FormatOption,
    JobsOption,
    ModelsOption,
    SchedulerOption,
    SetOption,
    SiteOption,
    pairs,
)
lazy from tempcast.cli.output import show_data
lazy from tempcast.jobs import train as job
lazy from tempcast.parallel.batch import raise_failures, results
lazy from tempcast.parallel.workers import Workers
lazy from tempcast.reports.data.frames import versions_frame


def train(
    site: SiteOption = None,
    model: ModelsOption = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Use no data after this.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Continue from the stored model.")] = False,
    options: SetOption = None,
    hours: Annotated[int | None, typer.Option(min=1, max=168, help="The horizon. [default: the site's]")] = None,
    force: Annotated[bool, typer.Option("--force", help="Keep the new version even if it is clearly worse.")] = False,
    all_sites: AllSitesOption = False,
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Train models for live forecasts."""
    training = job.Training(pairs(options, "--set"), hours, until, update, force)
    with session.workspace() as workspace:
        sites = workspace.chosen_sites(site, all_sites)
        outcomes = job.train(workspace, sites, model or [], training, Workers(jobs, scheduler))
    if done := results(outcomes):
        show_data(versions_frame(done), format, workspace.settings.unit, sites)
    raise_failures(outcomes)
