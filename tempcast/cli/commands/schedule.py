import logging
from datetime import datetime
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import JobsOption, OnlySiteOption, SchedulerOption
lazy from tempcast.reports.schedule import describe_schedule

log = logging.getLogger(__name__)


def schedule(
    time: Annotated[
        list[str] | None,
        typer.Option(metavar="HH:MM", help="On this machine's clock. May be repeated. [default: 06:00]"),
    ] = None,
    hourly: Annotated[bool, typer.Option("--hourly", help="Also run `hourly`, every ten minutes.")] = False,
    systemd: Annotated[bool, typer.Option("--systemd", help="Print a systemd service and timer instead.")] = False,
    site: OnlySiteOption = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Have the run print only trouble.")] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Have the run fetch nothing.")] = False,
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
) -> None:
    """Print the crontab lines that run `daily`. Nothing is installed."""
    if site is not None:
        with session.workspace() as workspace:
            site = workspace.site(site).name
    shared = ([] if site is None else ["--site", site]) + ["--offline"] * offline
    values = {"--jobs": jobs > 1 and jobs, "--scheduler": scheduler}
    options = [*shared, *(str(word) for pair in values.items() if pair[1] for word in pair), *["--quiet"] * quiet]
    lines = describe_schedule(
        session.settings(), time or ["06:00"], options, hourly=shared if hourly else None, systemd=systemd
    )
    print(lines, flush=True)
    step = "Add that with `crontab -e`."
    if systemd:
        timers = "tempcast.timer" + " tempcast-hourly.timer" * hourly
        step = f"Save the files, then run `systemctl --user enable --now {timers}` and `loginctl enable-linger`."
    log.info(
        "%s The time is on this machine's clock, where it is now %s.", step, f"{datetime.now().astimezone():%H:%M %Z}"
    )
