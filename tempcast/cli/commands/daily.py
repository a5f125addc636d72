from functools import partial
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import (
    JobsOption,
    OfflineOption,
    OnlySiteOption,
    QuietOption,
    SchedulerOption,
    SiteHoursOption,
)
from tempcast.cli.unattended import run_unattended
lazy from tempcast.jobs import daily as job
lazy from tempcast.parallel.workers import Workers
lazy from tempcast.reports.delivery.alerts import send_test
lazy from tempcast.reports.phrases import counted


def daily(
    site: OnlySiteOption = None,
    offline: OfflineOption = False,
    quiet: QuietOption = False,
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
    workers = Workers(jobs, scheduler)
    run_unattended(
        "daily",
        partial(job.daily, site=site, hours=hours, offline=offline, pages=not no_pages, workers=workers),
        quiet=quiet,
    )
