"""The steps of a daily run, in order."""

from functools import partial

from tempcast.archive.models import site_models
from tempcast.archive.served import newest
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import HOUR
from tempcast.core.forecast import DEFAULT_HOURS, Run
from tempcast.core.site import Site
from tempcast.jobs.scheduled.alerting import REMIND_AFTER, Alerts
from tempcast.jobs.scheduled.gathering import fetch_all, import_watched
from tempcast.jobs.scheduled.issuing import issue_all, wait_for_new_data
from tempcast.jobs.scheduled.lock import between_runs
from tempcast.jobs.scheduled.publishing import verify_and_report, write_json
from tempcast.jobs.scheduled.training import train_missing, update_due
from tempcast.jobs.train import check_hours
from tempcast.parallel.workers import Workers
from tempcast.reports.alerts import trouble_alert, weather_alert
from tempcast.results.run import RunLog, SiteLog
from tempcast.store import sites as stored_sites


def daily(
    workspace: Workspace,
    site: str | None = None,
    *,
    hours: int = DEFAULT_HOURS,
    offline: bool = False,
    pages: bool = True,
    workers: Workers | None = None,
) -> RunLog:
    """What people wait for comes first, and updates last. A step's failure is listed and stops no other."""
    check_hours(hours)
    workers = workers or Workers()
    with between_runs(workspace):
        sites = workspace.chosen_sites(site, every=site is None)
        run = RunLog({each.id: SiteLog(each) for each in sites})
        for each in sites:  # first, because guidance is fetched for the period that the history covers
            run.attempt(each, "import", partial(import_watched, workspace, each, run))
        if not offline:
            fetch_all(workspace, _reread(workspace, run), run)

        sites = _reread(workspace, run)
        filled = [each for each in sites if run.attempt(each, "forecast", partial(workspace.span, each))]
        pairs = [(each, model) for each in filled for model in site_models(workspace, each)]
        pairs = train_missing(workspace, pairs, hours, workers, run)
        issue_all(workspace, pairs, hours, workers, run)

        alerts = Alerts(workspace, run)
        alerts.check_urls()
        for each in filled:
            run.attempt(each, "report", partial(_announce, workspace, alerts, run[each]))
        verify_and_report(workspace, sites, run, pages=pages)

        for each, version in update_due(workspace, pairs, workers, run):
            wait_for_new_data(workspace, each, version)
        troubles = {trouble.where: (trouble, clock.now() + REMIND_AFTER) for trouble in run.troubles}
        alerts.send_once(None, troubles, trouble_alert)
    return run


def _reread(workspace: Workspace, run: RunLog) -> list[Site]:
    """A site's first import or fetch sets its source, so the sites are read again after those."""
    run.sites = {each.id: SiteLog(each) for each in stored_sites.every(workspace.db) if each.id in run.sites}
    return [each.site for each in run.sites.values()]


def _announce(workspace: Workspace, alerts: Alerts, today: SiteLog) -> None:
    if not today.models:
        return
    site, latest = today.site, newest(workspace, today.site, Run(today.models[0]))
    today.peaks = tuple(peak for peak in latest.summary.peaks if peak.end > clock.current_hour())
    alarming = {
        f"{peak.kind} {peak.end}": (peak, peak.end * HOUR)
        for peak in today.peaks
        if site.thresholds.is_alarming(peak.chance)
    }
    today.alerts = len(alerts.send_once(site, alarming, partial(weather_alert, latest, workspace.settings.unit)))
    write_json(workspace, latest)
