from functools import partial

from tempcast.cli.options import OfflineOption, OnlySiteOption, QuietOption
from tempcast.cli.unattended import run_unattended
lazy from tempcast.jobs import hourly as job


def hourly(site: OnlySiteOption = None, offline: OfflineOption = False, quiet: QuietOption = False) -> None:
    """Take in new readings, forecast, alert and publish. Safe to run every ten minutes."""
    run_unattended("hourly", partial(job.hourly, site=site, offline=offline), quiet=quiet)
