"""The steps that `daily` and `hourly` share, because people wait for them: new data, forecasts and alerts."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tempcast.archive.inputs import check_clock
from tempcast.archive.models import idle_models
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.ingest.watching import watched_imports
from tempcast.jobs.scheduled.alerting import Alerting
from tempcast.jobs.scheduled.issuing import issue_all
from tempcast.jobs.scheduled.publishing import write_json
from tempcast.jobs.scheduled.training import Pair, train_missing
from tempcast.parallel.workers import Workers
from tempcast.reports.phrases import reading_line
from tempcast.results.run import RunLog, SiteLog, Trouble
from tempcast.store import sites as stored_sites
lazy from tempcast.ingest.fetch import refresh_all

log = logging.getLogger(__name__)


def gather(workspace: Workspace, run: RunLog, *, offline: bool) -> None:
    """Bring the run's sites up to date."""
    for each in run.sites.values():  # first, because guidance is fetched for the period that the history covers
        run.attempt(each.site, "import", partial(_import_watched, workspace, each.site, run))
    if not offline:
        fetch = partial(refresh_all, workspace, _reread(workspace, run), only_new=run.job == "hourly")
        if outcome := run.attempt(None, "fetch", fetch):
            run.troubles += [Trouble(name, "fetch", reason) for name, reason in outcome.failed.items()]
    _reread(workspace, run)


def forecast_all(
    workspace: Workspace,
    run: RunLog,
    models: Callable[[Workspace, Site], list[str]],
    workers: Workers,
    hours: int | None = None,
) -> list[Pair]:
    """Train what is missing and forecast. Return what is trained. `hours` replaces each site's horizon."""
    sites = [replace(each.site, horizon=hours or each.site.horizon) for each in run.sites.values()]
    sites = [each for each in sites if run.attempt(each, "forecast", partial(_is_ready, workspace, each))]
    pairs = train_missing(
        workspace, [(each, model) for each in sites for model in models(workspace, each)], workers, run
    )
    issue_all(workspace, pairs, workers, run)
    # A site whose forecast failed still has its readings, and perhaps an older forecast that covers tonight.
    for each in sites:
        run[each].situation = run.attempt(each, "report", partial(_take_stock, workspace, each, run))
    return pairs


def announce(workspace: Workspace, alerting: Alerting) -> None:
    """Alerts go first, so that nothing else can hold them up."""
    run = alerting.run
    alerting.check_urls()
    alerting.tell_of_weather(run.situations)
    alerting.tell_of_notices()
    for each in run.situations:
        if each.issued:
            run.attempt(each.site, "report", partial(write_json, workspace, each))


def _import_watched(workspace: Workspace, site: Site, run: RunLog) -> None:
    for import_one in watched_imports(workspace, site):
        run.attempt(site, "import", import_one)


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
    now = situation(workspace, site, sensed=run[site].sensed)
    for subject, doubt in now.doubts.items():
        run.warn(site, f"doubtful {subject}", doubt)
    if now.is_silent and any(each.at_risk and each.position <= 0 for each in now.prospects):
        log.warning("%s: %s", site.name, reading_line(now, workspace.settings.unit))
    return now
