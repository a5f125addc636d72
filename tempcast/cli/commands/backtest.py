import logging
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import (
    AllSitesOption,
    Format,
    FormatOption,
    HoursOption,
    JobsOption,
    ModelsOption,
    SchedulerOption,
    SiteOption,
    ToOption,
    pairs,
)
lazy from tempcast.cli.output import show_data
lazy from tempcast.jobs import backtest as job
lazy from tempcast.parallel.batch import raise_failures, results
lazy from tempcast.parallel.workers import Workers
lazy from tempcast.reports.data.frames import replays_frame


def backtest(
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="The first issue, and the end of training.")],
    end: ToOption = None,
    site: SiteOption = None,
    model: ModelsOption = None,
    every: Annotated[int, typer.Option(min=1, help="Hours between issues. 7 rotates the hour of day.")] = 7,
    hours: HoursOption = 48,
    train_from: Annotated[str | None, typer.Option(metavar="TIME", help="Use no data before this.")] = None,
    retrain_every: Annotated[int | None, typer.Option(min=1, metavar="DAYS", help="[default: never]")] = None,
    options: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[MODEL.]KEY=VALUE", help="An option of every model, or of one."),
    ] = None,
    label: Annotated[str, typer.Option(help="Keeps this backtest apart from others of the model.")] = "",
    final_inputs: Annotated[
        bool, typer.Option("--final-inputs", help="Feed the reanalysis, as the papers do. It flatters the scores.")
    ] = False,
    all_sites: AllSitesOption = False,
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Replay the past, to see how a model would have done."""
    plan = job.Plan(start, end, every, hours, train_from, retrain_every, pairs(options, "--set"), label, final_inputs)
    with session.workspace() as workspace:
        sites = workspace.chosen_sites(site, all_sites)
        outcomes = job.backtest(workspace, sites, model or [], plan, Workers(jobs, scheduler))
    if done := results(outcomes):
        show_data(replays_frame(done), format, workspace.settings.unit, sites)
        logging.getLogger(__name__).info("See the scores with `tempcast verify --backtest`.")
    raise_failures(outcomes)
