"""The steps that people wait for, in order: new data, forecasts, alerts and the JSON files."""

import logging
from dataclasses import replace
from functools import partial

from tempcast.archive.inputs import check_clock
from tempcast.archive.models import idle_models, site_models
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.jobs.scheduled.alerting import Alerting
from tempcast.jobs.scheduled.gathering import fetch_all, import_watched
from tempcast.jobs.scheduled.issuing import issue_all
from tempcast.jobs.scheduled.publishing import write_json
from tempcast.jobs.scheduled.training import Pair, train_missing
from tempcast.parallel.workers import Workers
from tempcast.reports.phrases import reading_line
from tempcast.results.run import RunLog, SiteLog
from tempcast.store import sites as stored_sites

log = logging.getLogger(__name__)


def gather(workspace: Workspace, site: str | None, *, offline: bool) -> RunLog:
    """Bring one site or all up to date, and begin the run's log."""
    sites = workspace.chosen_sites(site, every=site is None)
    run = RunLog({each.id: SiteLog(each) for each in sites})
    for each in sites:  # first, because guidance is fetched for the period that the history covers
        run.attempt(each, "import", partial(import_watched, workspace, each, run))
    if not offline:
        fetch_all(workspace, _reread(workspace, run), run)
    _reread(workspace, run)
    return run


def forecast_and_alert(workspace: Workspace, alerting: Alerting, hours: int | None, workers: Workers) -> list[Pair]:
    """Return the sites and models that are trained. `hours` replaces each site's horizon."""
    run = alerting.run
    sites = [replace(each.site, horizon=hours or each.site.horizon) for each in run.sites.values()]
    sites = [each for each in sites if run.attempt(each, "forecast", partial(_is_ready, workspace, each))]
    pairs = [(each, model) for each in sites for model in site_models(workspace, each)]
    pairs = train_missing(workspace, pairs, workers, run)
    issue_all(workspace, pairs, workers, run, "daily")

    # A site whose forecast failed still has its readings, and perhaps a forecast that covers tonight.
    situations = [run.attempt(each, "report", partial(_take_stock, workspace, each, run)) for each in sites]
    alerting.check_urls()
    alerting.tell_of_weather(list(filter(None, situations)))
    alerting.tell_of_notices()
    for each in filter(None, situations):
        if each.issued:
            run.attempt(each.site, "report", partial(write_json, workspace, each))
    return pairs


def _reread(workspace: Workspace, run: RunLog) -> list[Site]:
    """A site's first import or fetch sets its source, so the sites are read again after those."""
    run.sites = {each.id: SiteLog(each) for each in stored_sites.every(workspace.db) if each.id in run.sites}
    return [each.site for each in run.sites.values()]


def _is_ready(workspace: Workspace, site: Site) -> bool:
    """Raise if the site cannot be forecast at all."""
    check_clock(workspace, site)
    if idle := idle_models(workspace, site):
        log.info("At %s, %s cannot run in this install and sits out.", site.name, " and ".join(idle))
    return True


def _take_stock(workspace: Workspace, site: Site, run: RunLog) -> Situation:
    now = run[site].situation = situation(workspace, site)
    if now.is_silent and any(each.at_risk and each.position <= 0 for each in now.prospects):
        log.warning("%s: %s", site.name, reading_line(now, workspace.settings.unit))
    return now
