import logging
from typing import Annotated

import typer

from tempcast.cli import notes, session
from tempcast.cli.options import JobsOption, OnlySiteOption, SchedulerOption, SiteHoursOption
from tempcast.core.errors import TempcastError
lazy from tempcast.jobs import daily as job
lazy from tempcast.parallel.workers import Workers
lazy from tempcast.reports.delivery import alerting_failure, send_test
lazy from tempcast.reports.phrases import counted
lazy from tempcast.reports.terminal.run import describe_failure, describe_run


def daily(
    site: OnlySiteOption = None,
    offline: Annotated[bool, typer.Option("--offline", help="Fetch nothing.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only trouble.")] = False,
    no_pages: Annotated[bool, typer.Option("--no-pages", help="Leave out the HTML pages.")] = False,
    hours: SiteHoursOption = None,
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
    test_alert: Annotated[bool, typer.Option("--test-alert", help="Only send a test to each alert URL.")] = False,
) -> None:
    """Run the whole day for every site, as cron would.

    That is: import, fetch, forecast, alert, verify, report and update.
    """
    settings = session.settings()
    if test_alert:
        print(f"{counted(send_test(settings), 'test alert')} delivered.")
        return
    if quiet:
        notes.listen(logging.WARNING)
    with alerting_failure(settings), session.workspace() as workspace:
        workers = Workers(jobs, scheduler)
        run = job.daily(workspace, site, hours=hours, offline=offline, pages=not no_pages, workers=workers)
    if not quiet:
        print(describe_run(run, settings), flush=True)
    if run.troubles:
        raise TempcastError(describe_failure(run))
