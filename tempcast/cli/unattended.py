"""What `daily` and `hourly` print, and how they fail."""

import logging
from collections.abc import Callable

from tempcast.cli import notes, session
from tempcast.core.errors import TempcastError
lazy from tempcast.archive.workspace import Workspace
lazy from tempcast.reports.delivery.alerts import alerting_failure
lazy from tempcast.reports.terminal.run import describe_failure, describe_run
lazy from tempcast.results.run import RunLog


def run_unattended(name: str, job: Callable[[Workspace], RunLog], *, quiet: bool) -> None:
    settings = session.settings()
    if quiet:
        notes.listen(logging.WARNING)
    with alerting_failure(settings, name), session.workspace() as workspace:
        run = job(workspace)
    if not quiet:
        print(describe_run(run, settings), flush=True)
    if run.troubles:
        raise TempcastError(describe_failure(run))
