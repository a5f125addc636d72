"""The steps of a daily run, in order."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import HOUR
from tempcast.core.forecast import Run
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.jobs.daily.alerting import REMIND_AFTER, Alerts, Destination, Message
from tempcast.jobs.daily.day import Day, Score, SiteDay, Trouble
from tempcast.jobs.daily.gathering import fetch_all, import_watched
from tempcast.jobs.daily.issuing import excuse_update, issue_all
from tempcast.jobs.daily.lock import between_runs
from tempcast.jobs.daily.models import daily_models, train_missing, update_due
from tempcast.jobs.overview import Latest, latest_of
from tempcast.jobs.train import check_hours
from tempcast.jobs.verify import verify_recent
from tempcast.parallel.workers import Workers
from tempcast.results.verification import Verification
from tempcast.store import sites as stored_sites


class Publisher(Protocol):
    """Everything that a run says to people and to other programs."""

    def destinations(self, day: Day) -> Sequence[Destination]: ...
    def weather_alert(self, latest: Latest, peaks: list[Peak]) -> Message: ...
    def trouble_alert(self, troubles: list[Trouble]) -> Message: ...
    def write_forecast(self, latest: Latest) -> None: ...
    def warn_of_drift(self, verification: Verification) -> None: ...
    def write_pages(self, day: Day) -> None: ...


def run_day(
    workspace: Workspace, publisher: Publisher, site: str | None, hours: int, workers: Workers, *, offline: bool
) -> Day:
    """What people wait for comes first, and updates last. A step's failure is listed and stops no other."""
    check_hours(hours)
    with between_runs(workspace):
        sites = workspace.chosen_sites(site, every=site is None)
        day = Day({each.id: SiteDay(each) for each in sites})
        for each in sites:  # first, because guidance is fetched for the period that the history covers
            day.attempt(each, "import", partial(import_watched, workspace, each, day))
        if not offline:
            fetch_all(workspace, _reread(workspace, day), day)

        sites = _reread(workspace, day)
        filled = [each for each in sites if day.attempt(each, "forecast", partial(workspace.span, each))]
        pairs = [(each, model) for each in filled for model in daily_models(workspace, each)]
        pairs = train_missing(workspace, pairs, hours, workers, day)
        issue_all(workspace, pairs, hours, workers, day)

        alerts = Alerts(workspace, publisher.destinations(day), day)
        for each in filled:
            day.attempt(each, "report", partial(_announce, workspace, publisher, alerts, day[each]))
        for each in track(filled, "Verifying"):
            day.attempt(each, "verify", partial(_verify, workspace, publisher, day[each]))
        publisher.write_pages(day)

        for each, version in update_due(workspace, pairs, workers, day):
            excuse_update(workspace, each, version)
        troubles = {trouble.where: (trouble, clock.now() + REMIND_AFTER) for trouble in day.troubles}
        alerts.send_once(None, troubles, publisher.trouble_alert)
    return day


def _reread(workspace: Workspace, day: Day) -> list[Site]:
    """Importing and fetching tell a site its source."""
    day.sites = {each.id: SiteDay(each) for each in stored_sites.every(workspace.db) if each.id in day.sites}
    return [each.site for each in day.sites.values()]


def _announce(workspace: Workspace, publisher: Publisher, alerts: Alerts, today: SiteDay) -> None:
    if not today.served:
        return
    site, latest = today.site, latest_of(workspace, today.site, Run(today.served[0]))
    today.peaks = tuple(peak for peak in latest.summary.peaks if peak.end > clock.current_hour())
    alarming = {
        f"{peak.kind} {peak.end}": (peak, peak.end * HOUR)
        for peak in today.peaks
        if site.thresholds.is_alarming(peak.chance)
    }
    today.alerted = alerts.send_once(site, alarming, partial(publisher.weather_alert, latest))
    publisher.write_forecast(latest)


def _verify(workspace: Workspace, publisher: Publisher, today: SiteDay) -> None:
    verification = verify_recent(workspace, today.site)
    for card in verification.main[:1]:
        mae = card.overall["mae"]
        today.score = Score(card.name, mae.value, int(mae.count), card.truth.provisional)
    today.drifting = [drift.model for drift in verification.drifts]
    publisher.warn_of_drift(verification)
