"""The steps of an hourly run: the part of `daily` that people wait for, with each site's main model alone."""

from tempcast.archive.models import main_models
from tempcast.archive.served import served
from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.jobs.scheduled.alerting import Alerting
from tempcast.jobs.scheduled.lock import round_lock
from tempcast.jobs.scheduled.publishing import refresh_pages
from tempcast.jobs.scheduled.pushing import push
from tempcast.jobs.scheduled.round import announce, forecast_all, gather
from tempcast.parallel.workers import Workers
from tempcast.results.run import RunLog


def hourly(workspace: Workspace, site: str | None = None, *, offline: bool = False) -> RunLog:
    """A step's failure is listed and stops no other."""
    with round_lock(workspace):
        run = RunLog.begin("hourly", workspace.chosen_sites(site, every=site is None))
        alerting = Alerting(workspace, run)
        gather(workspace, run, offline=offline)
        forecast_all(workspace, run, _models, Workers())
        announce(workspace, alerting)
        refresh_pages(workspace, run)
        push(workspace.settings, run)
        alerting.tell_of_troubles()
    return run


def _models(workspace: Workspace, site: Site) -> list[str]:
    """The preferred model, and the one that stands in for it if `daily` had to serve another."""
    preferred, *others = main_models(workspace, site)
    latest = served(workspace, site) if others else None
    return [preferred, *(model for model in others if latest and model == latest.forecast.run.model)]
