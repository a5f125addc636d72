"""Fetch a site's history and guidance: a new site or a stored one, all of them, or just what is new."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pandas as pd

from tempcast.archive.workspace import Workspace, claim
from tempcast.core import clock
from tempcast.core.clock import HOUR
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.ingest.download import download
from tempcast.ingest.fetch_cost import announce_cost, cost
from tempcast.ingest.locate import locate, mention_station
from tempcast.ingest.parts import Job
from tempcast.plugin.registry import build_source
from tempcast.plugin.source import LimitReached, Unavailable
from tempcast.results.fetched import Fetched
from tempcast.store import sites as stored_sites

DEFAULT_SOURCE = "open-meteo"

_IMPORTED = ("table", "grid")
_MOST_MISSES = 3  # sites in a row whose service is down, after which the rest would only wait in vain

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
    if not job.source:
        log.info("%s takes its history from files, so only guidance is fetched.", job.site.name)
    announce_cost(workspace, [cost(workspace, job)])
    fetched = download(workspace, job)
    if source is None and job.source == DEFAULT_SOURCE and not job.site.source:
        mention_station(workspace, fetched.site)
    return Outcome([fetched], {})


def refresh(workspace: Workspace, site: Site) -> Fetched:
    """Bring a stored site up to now without long waits. A failure is raised after the rest has been stored."""
    return download(workspace, _refreshing(site)) if site.source else Fetched(site)


def refresh_all(workspace: Workspace, sites: Sequence[Site]) -> Outcome:
    """Refresh many sites, with a warning first if they cannot fit the free quota. Failures are listed, not raised."""
    return _fetch_all(workspace, [_refreshing(site, unattended=True) for site in sites if site.source])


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
    seconds = table[times].astype(float) * HOUR
    return table.assign(**{name: pd.to_datetime(seconds[name], unit="s", utc=True) for name in times})


def _refreshing(site: Site, *, unattended: bool = False) -> Job:
    return Job(site, None if site.source in _IMPORTED else site.source, unattended=unattended)


def _source(typed: str | None, station: str | None, cds_dataset: str | None) -> str | None:
    """The source that the options name or imply."""
    if typed is not None:
        build_source(typed)  # refuses an unknown one, with the choices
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
    first = None if start is None else clock.parse_hour(start, site.clock)
    last = None if end is None else clock.parse_last_hour(end, site.clock)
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
    outcome = Outcome([], {})
    misses: Counter[str | None] = Counter()  # in a row, for each source
    for job in track(sorted(jobs, key=lambda job: costs[job.site.name].total()), "Fetching sites"):
        name = job.site.name
        if misses[job.source] >= _MOST_MISSES:
            outcome.failed[name] = "It was not tried, because a service was down or its quota used up."
            continue
        try:
            outcome.fetched.append(download(workspace, job))
            misses[job.source] = 0
        except TempcastError as error:
            log.warning("%s: %s", name, error)
            outcome.failed[name] = str(error)
            misses[job.source] += _MOST_MISSES if isinstance(error, LimitReached) else isinstance(error, Unavailable)
    return outcome
