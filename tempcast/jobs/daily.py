"""The steps of a daily run, in order."""

from tempcast.archive.basis import wait_for_new_data
from tempcast.archive.models import site_models
from tempcast.archive.workspace import Workspace
from tempcast.jobs.scheduled.alerting import Alerting
from tempcast.jobs.scheduled.lock import daily_lock, round_lock
from tempcast.jobs.scheduled.publishing import refresh_pages, verify_and_report
from tempcast.jobs.scheduled.pushing import push
from tempcast.jobs.scheduled.round import announce, forecast_all, gather
from tempcast.jobs.scheduled.training import update_due
from tempcast.jobs.train import check_hours
from tempcast.parallel.workers import Workers
from tempcast.results.run import RunLog


def daily(
    workspace: Workspace,
    site: str | None = None,
    *,
    hours: int | None = None,
    offline: bool = False,
    pages: bool = True,
    workers: Workers | None = None,
) -> RunLog:
    """What people wait for comes first, and updates last. A step's failure is listed and stops no other."""
    hours, workers = None if hours is None else check_hours(hours), workers or Workers()
    with daily_lock(workspace):
        with round_lock(workspace):
            run = RunLog.begin("daily", workspace.chosen_sites(site, every=site is None))
            alerting = Alerting(workspace, run)
            gather(workspace, run, offline=offline)
            pairs = forecast_all(workspace, run, site_models, workers, hours)
            announce(workspace, alerting)
            if pages:
                refresh_pages(workspace, run)
            push(workspace.settings, run)
        verify_and_report(workspace, [each.site for each in run.sites.values()], run, pages=pages)
        for each, version in update_due(workspace, pairs, workers, run):
            wait_for_new_data(workspace, each, version)
        alerting.tell_of_troubles()
    return run
