"""Fetch a site's history and guidance: a new site or a stored one, all of them, or just what is new."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

lazy import pandas as pd

from tempcast.archive.workspace import Workspace, claim
from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.ingest.download import download
from tempcast.ingest.fetch_cost import announce_cost, cost
from tempcast.ingest.locate import HOME_ASSISTANT, locate, locate_sensor, mention_station
from tempcast.ingest.parts import Job
from tempcast.plugin.registry import build_source
from tempcast.results.fetched import Fetched
from tempcast.store import fetching, guidance
from tempcast.store import sites as stored_sites

DEFAULT_SOURCE = "open-meteo"

_IMPORTED = ("table", "grid")
_SOURCE_OF_OPTION = frozendict(station="station", dataset="cds", entity=HOME_ASSISTANT)
_FILL_IN_FOR = 170  # seconds, so that a first fetch takes under three minutes
_MORE_FOR_EACH_SITE = 5  # seconds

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
    entity: str | None = None,
    refetch: bool = False,
    start: str | datetime | None = None,
    end: str | datetime | None = None,
) -> Outcome:
    """Fetch what is missing. One site's failure is raised; with `all_sites` failures are listed in the outcome."""
    given = {"station": station, "dataset": cds_dataset, "entity": entity}
    options = {name: value for name, value in given.items() if value is not None}
    chosen = _source(source, options)
    plan = partial(_job, source=chosen, start=start, end=end, options=options, refetch=refetch)
    if all_sites:
        if any(value is not None for value in (site, latitude, longitude, place, station, entity)):
            raise UsageError("--all-sites goes with none of --site, --lat, --lon, --place, --station and --entity.")
        every = stored_sites.every(workspace.db) or [workspace.site()]
        # A site keeps the source that it has.
        jobs = [plan(one, source=None, patience=HOUR) if one.source else plan(one, patience=HOUR) for one in every]
        return _fetch_all(workspace, jobs, DAY * HOUR)
    if chosen == HOME_ASSISTANT and latitude is None and longitude is None and place is None:
        job = plan(locate_sensor(workspace, site, entity), patience=60)
    else:
        job = plan(locate(workspace, site, latitude, longitude, place, station), patience=60)
    if not job.source:
        log.info("%s takes its history from files, so only guidance is fetched.", job.site.name)
    announce_cost(workspace, [cost(workspace, job)])
    fetched = download(workspace, [job], _FILL_IN_FOR)[0].result()
    if source is None and job.source == DEFAULT_SOURCE and not job.site.source:
        mention_station(workspace, fetched.site)
    return Outcome([fetched], {})


def refresh(workspace: Workspace, site: Site) -> Fetched:
    """Bring a site up to now for a forecast that is waiting. A failure is raised after the rest has been stored."""
    if _brings_its_own_data(workspace, site):
        return Fetched(site)
    return download(workspace, [Job(site, _fetched_source(site))], 0)[0].result()


def refresh_all(workspace: Workspace, sites: Sequence[Site], *, only_new: bool = False) -> Outcome:
    """Bring sites up to now for a scheduled run, and fill in their past. Failures are listed, not raised.

    `only_new` is for a run that may come every few minutes. It asks only where something new can be out, uses only
    spare quota and fills in nothing.
    """

    def source(site: Site) -> str | None:
        return _fetched_source(site) if site.source or site.watched or only_new else DEFAULT_SOURCE

    served = [site for site in sites if not _brings_its_own_data(workspace, site)]
    jobs = [Job(site, source(site), unattended=True, only_new=only_new) for site in served]
    return _fetch_all(workspace, jobs, _FILL_IN_FOR + _MORE_FOR_EACH_SITE * (len(jobs) - 1))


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


def _fetched_source(site: Site) -> str | None:
    return None if site.source in _IMPORTED else site.source


def _brings_its_own_data(workspace: Workspace, site: Site) -> bool:
    """A site that so far holds nothing but imported guidance is waiting for imported readings."""
    db = workspace.db
    return not (site.source or site.watched or fetching.has_begun(db, site.id)) and bool(guidance.span(db, site))


def _source(typed: str | None, options: dict[str, str]) -> str | None:
    """The source that the options name or imply."""
    sources = {_SOURCE_OF_OPTION[name] for name in options}
    if typed is not None:
        build_source(typed)  # refuses an unknown one, with the choices
        sources.add(typed.strip().lower())
    if len(sources) > 1:
        raise UsageError(
            "--station goes only with --source station, --cds-dataset only with --source cds, "
            "and --entity only with --source home-assistant."
        )
    return next(iter(sources), None)


def _job(
    site: Site,
    source: str | None,
    start: str | datetime | None,
    end: str | datetime | None,
    options: dict[str, str],
    refetch: bool,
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
        source = _fetched_source(site)
    elif not site.watched:  # such a site's history is going to come from its files
        source = DEFAULT_SOURCE
    last = None if last is None or last >= clock.current_hour() else last
    return Job(site, source, first, last, options, patience, refetch=refetch)


def _fetch_all(workspace: Workspace, jobs: list[Job], seconds: int) -> Outcome:
    """The cheapest go first, so that sites in daily use are served before new ones use up the quota."""
    costs = {job.site.name: Counter() if job.only_new else cost(workspace, job) for job in jobs}
    announce_cost(workspace, list(costs.values()))
    outcome = Outcome([], {})
    for one in download(workspace, sorted(jobs, key=lambda job: costs[job.site.name].total()), seconds):
        try:
            outcome.fetched.append(one.result())
        except TempcastError as error:
            log.warning("%s: %s", one.job.site.name, error)
            outcome.failed[one.job.site.name] = str(error)
    return outcome
