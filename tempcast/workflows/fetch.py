"""Fetch a site's history and guidance: a new site or a stored one, all of them, or just what is new."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pandas as pd

from tempcast.core import clock
from tempcast.core.clock import HOUR
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.sources.http import LimitReached
from tempcast.store import sites as stored_sites
from tempcast.workflows.download import Fetched, Job, download
from tempcast.workflows.fetch_cost import announce_cost, cost
from tempcast.workflows.locate import locate, mention_station
from tempcast.workflows.workspace import Workspace, claim

DEFAULT_SOURCE = "open-meteo"

_IMPORTED = ("table", "grid")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    fetched: list[Fetched]
    failed: dict[str, str]  # for each site that is incomplete, why


def fetch(
    workspace: Workspace,
    site: str | None = None,
    *,
    latitude: float | None = None,
    longitude: float | None = None,
    place: str | None = None,
    all_sites: bool = False,
    source: str | None = None,
    station: str | None = None,
    cds_dataset: str | None = None,
    start: str | datetime | None = None,
    end: str | datetime | None = None,
) -> Outcome:
    """Fetch what is missing. One site's failure is raised; with `all_sites` failures are listed in the outcome."""
    options = {name: value for name, value in (("station", station), ("dataset", cds_dataset)) if value is not None}
    plan = partial(_job, source=_source(source, station, cds_dataset), start=start, end=end, options=options)
    if all_sites:
        if any(value is not None for value in (site, latitude, longitude, place, station)):
            raise UsageError("--all-sites goes with none of --site, --lat, --lon, --place and --station.")
        every = stored_sites.every(workspace.db) or [workspace.site()]
        # A site keeps the source that it has.
        jobs = [plan(one, source=None, patience=HOUR) if one.source else plan(one, patience=HOUR) for one in every]
        return _fetch_all(workspace, jobs)
    job = plan(locate(workspace, site, latitude, longitude, place, station), patience=60)
    announce_cost(workspace, [cost(workspace, job)])
    fetched = download(workspace, job)
    if source is None and job.source == DEFAULT_SOURCE and not job.site.source:
        mention_station(workspace, fetched.site)
    return Outcome([fetched], {})


def refresh(workspace: Workspace, site: Site) -> Fetched:
    """Bring a stored site up to now without long waits. A failure is raised after the rest has been stored."""
    return download(workspace, _refreshing(site)) if site.source else Fetched(site)


def announce_refresh(workspace: Workspace, sites: Sequence[Site]) -> None:
    """Warn if refreshing all these sites cannot fit the free quota."""
    announce_cost(workspace, [cost(workspace, _refreshing(site)) for site in sites if site.source])


def frame(outcome: Outcome) -> pd.DataFrame:
    """For each site that was fetched, what is now stored and what was new."""
    times = ["history_from", "history_to", "guidance_from", "guidance_to"]
    rows = [
        (
            one.site.name,
            one.site.source,
            *(one.history_span or (None, None)),
            *(one.guidance_span or (None, None)),
            *(one.added, one.revised, one.prompt, one.guidance),
        )
        for one in outcome.fetched
    ]
    counts = ["new_hours", "revised_hours", "new_prompt_hours", "new_guidance"]
    table = pd.DataFrame(rows, columns=["site", "source", *times, *counts])
    return table.assign(**{name: pd.to_datetime(table[name].astype(float), unit="h", utc=True) for name in times})


def _refreshing(site: Site) -> Job:
    return Job(site, None if site.source in _IMPORTED else site.source)


def _source(typed: str | None, station: str | None, cds_dataset: str | None) -> str | None:
    """The source that the options name or imply."""
    named = [] if typed is None else [typed.strip().lower()]
    implied = [name for name, option in (("station", station), ("cds", cds_dataset)) if option is not None]
    if len({*named, *implied}) > 1:
        raise UsageError("--station goes only with --source station, and --cds-dataset only with --source cds.")
    return next(iter(named + implied), None)


def _job(
    site: Site,
    source: str | None,
    start: str | datetime | None,
    end: str | datetime | None,
    options: dict[str, str],
    patience: int,
) -> Job:
    first, last = (None if typed is None else clock.parse_hour(typed, site.clock) for typed in (start, end))
    if first is not None and first > clock.current_hour():
        raise UsageError(f"--from {start} is in the future. Fetch the past, and `tempcast forecast` will look ahead.")
    if first is not None and last is not None and first > last:
        raise UsageError(f"--from {start} is after --to {end}.")
    if source:
        claim(site, source)
    elif site.source:
        source = _refreshing(site).source
    elif not site.watched:  # such a site's history is going to come from its files
        source = DEFAULT_SOURCE
    return Job(site, source, first, None if last is None or last >= clock.current_hour() else last, options, patience)


def _fetch_all(workspace: Workspace, jobs: list[Job]) -> Outcome:
    """The cheapest go first, so that sites in daily use are served before new ones use up the quota."""
    costs = {job.site.name: cost(workspace, job) for job in jobs}
    announce_cost(workspace, list(costs.values()))
    outcome, stopped = Outcome([], {}), None
    for job in track(sorted(jobs, key=lambda job: costs[job.site.name]), "Fetching sites"):
        name = job.site.name
        if stopped:
            outcome.failed[name] = stopped
            continue
        try:
            outcome.fetched.append(download(workspace, job))
        except TempcastError as error:
            log.warning("%s: %s", name, error)
            outcome.failed[name] = str(error)
            if isinstance(error, LimitReached):
                stopped = "Open-Meteo's quota ran out before its turn."
    return outcome
