"""Issuing one forecast: live, or as a hindcast at a past hour."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.cases import cut
from tempcast.core.clock import DAY, HOUR, Hour, Instant, When, iso, parse_hour
from tempcast.core.errors import NoRecentReading, TempcastError, UsageError
from tempcast.core.forecast import Forecasts, Run
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.summary import Summary
from tempcast.core.version import Trained
from tempcast.engine.fitting import fit_version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import predict, publish
from tempcast.engine.summarising import summarise
from tempcast.jobs.train import (
    DEFAULT_HOURS,
    check_hours,
    is_usable,
    replacement_job,
    serving_version,
    training_record,
)
from tempcast.store import forecasts, guidance, versions

OLDEST_READING = DAY
_OLDEST_HINDCAST_VERSION = 30 * DAY

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Issued:
    site: Site
    forecast: Forecasts  # of one issue
    summary: Summary
    new: bool = True  # False if the store already held the same forecast


def issue_forecast(
    workspace: Workspace,
    site: Site,
    model: str,
    hours: int = DEFAULT_HOURS,
    *,
    at: When | None = None,
    below: float | None = None,
    offline: bool = False,
) -> Issued:
    """Refresh the site's data, train the model if need be, forecast and store. `below` is for this answer only."""
    lineup, _ = Lineup.of(model), check_hours(hours)
    if at is None and not offline:
        site = _refreshed(workspace, site)
    hour = None if at is None else _hindcast_hour(workspace, site, at)
    if hour is None:
        _live_hour(workspace, site, lineup, hours)  # refuse before spending time on training
        trained = live_version(workspace, site, lineup.name, hours)
    else:
        trained = _hindcast_version(workspace, site, lineup.name, hours, hour)
    issued = keep(workspace, issuing_job(workspace, site, trained, hours, hour)())
    if below is None:
        return issued
    colder = replace(site, thresholds=replace(site.thresholds, frost=below))
    return replace(issued, summary=issuing_job(workspace, colder, trained, hours, hour)().summary)


def live_version(workspace: Workspace, site: Site, model: str, hours: int) -> Trained:
    if current := serving_version(workspace, site, model, hours):
        return versions.load(workspace.db, current)
    return versions.save(workspace.db, site, replacement_job(workspace, site, model, hours)(), "live")


def issuing_job(
    workspace: Workspace, site: Site, trained: Trained, hours: int, at: Hour | None = None
) -> Callable[[], Issued]:
    """Read the few weeks that a forecast needs, and return it as a job that can run anywhere."""
    lineup = Lineup.of(trained.version.model, trained.version.options)
    made_at = clock.now()
    hour = _live_hour(workspace, site, lineup, hours) if at is None else at
    record = workspace.record(site, hour - lineup.window, hour)
    first = hour - max((model.needs.window for model in lineup.models.values() if model.needs.guidance), default=0)
    last = hour + trained.version.horizon + DAY
    known = guidance.load(workspace.db, site, first, last).known_by(made_at if at is None else at * HOUR)
    return partial(_issue, trained, replace(record, guidance=known), hour, hours, made_at, live=at is None)


def keep(workspace: Workspace, issued: Issued) -> Issued:
    """Store a forecast, and return the one that is now served."""
    site, run, hour = issued.site, issued.forecast.run, int(issued.forecast.issued[0])
    new = forecasts.save(workspace.db, site, issued.forecast, issued.summary)
    return replace(issued, forecast=forecasts.load(workspace.db, site, run, hour, hour), new=new)


def _issue(trained: Trained, record: Record, hour: Hour, hours: int, made_at: Instant, *, live: bool) -> Issued:
    lineup = Lineup.of(trained.version.model, trained.version.options)
    case = cut(record, np.array([hour]), trained.version.horizon, lineup.window, made_at if live else None)
    prediction = predict(lineup, trained.states, case, hours)
    run = Run(lineup.name, "live" if live else "hindcast")
    return Issued(
        record.site,
        publish(trained, lineup, case, prediction, record.site, run, made_at),
        summarise(trained, lineup, record, case, prediction, made_at // HOUR if live else hour),
    )


def _refreshed(workspace: Workspace, site: Site) -> Site:
    from tempcast.ingest.fetch import refresh

    try:
        refresh(workspace, site)
    except TempcastError as error:
        log.warning("%s Going on with the stored data.", error)
    return workspace.site(site.name)


def _live_hour(workspace: Workspace, site: Site, lineup: Lineup, hours: int) -> Hour:
    now = clock.current_hour()
    if lineup.guided and workspace.has_current_guidance(site):
        return now
    last = workspace.last_reading(site)
    if now - last >= min(OLDEST_READING, hours):
        raise NoRecentReading(
            f"The last reading of {site.name} is from {iso(last)}, {now - last:,} hours ago, and "
            f"{'there is no current guidance' if lineup.guided else f'{lineup.name} uses no guidance'}. "
            "Fetch or import newer data, or add --at last to forecast from that hour."
        )
    return last


def _hindcast_hour(workspace: Workspace, site: Site, at: When) -> Hour:
    hour = workspace.last_reading(site) if str(at).lower() == "last" else parse_hour(at, site.clock)
    if hour > clock.current_hour():
        raise UsageError(f"--at {at} is in the future. Leave it out for a live forecast.")
    first, last = workspace.span(site)
    covered = guidance.span(workspace.db, site)
    if not first <= hour <= max(last + OLDEST_READING, covered[1] if covered else last):
        raise TempcastError(f"--at must lie inside the history of {site.name}, {iso(first)} to {iso(last)}.")
    return hour


def _hindcast_version(workspace: Workspace, site: Site, model: str, hours: int, hour: Hour) -> Trained:
    """A version that has seen nothing after the hour: the live one if it qualifies, else one kept for hindcasts."""
    live, earlier = (versions.newest(workspace.db, site, model, role) for role in ("live", "hindcast"))
    options = live.options if live else {}
    for version, oldest in ((live, clock.EARLIEST), (earlier, hour - _OLDEST_HINDCAST_VERSION)):
        suits = version and oldest <= version.last <= hour and version.options == options
        if version and suits and is_usable(workspace, site, version, hours):
            return versions.load(workspace.db, version)
    log.info("Training %s for %s on the data up to %s.", model, site.name, iso(hour))
    record = training_record(workspace, site, Lineup.of(model, options), hour)
    return versions.save(workspace.db, site, fit_version(record, model, options, max(hours, DEFAULT_HOURS)), "hindcast")
