"""Downloading for any number of sites, in the order of need: first what a forecast needs now, then ever older data.

So wherever a download stops, each site has a whole, if shorter, record, and the next one carries on from there.
"""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST, Instant
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.progress import track
from tempcast.ingest.keeping import keep
from tempcast.ingest.parts import (
    CURRENT,
    HISTORY,
    PAST,
    PROMPT,
    Job,
    Part,
    guidance_parts,
    history_parts,
    request_for,
    stored_span,
)
from tempcast.plugin.source import LimitReached, Request, ServiceError, Unavailable
from tempcast.results.fetched import Fetched
from tempcast.sources.spans import Span
from tempcast.store import fetching, guidance

_RECENT_DAYS = 140  # enough to train on, and to hold the months in which a reanalysis is revised
_NEWEST_DAYS = 14  # all that a look for what is new asks about
_TWO_YEARS = 730
_ALL_DAYS = (LATEST - EARLIEST) // DAY
_MOST_MISSES = 3  # sites in a row whose service is down, after which the rest would only wait in vain

log = logging.getLogger(__name__)


def download(workspace: Workspace, jobs: Sequence[Job], seconds: int) -> list[Download]:
    """Fetch every part that can be had. Filling in older data stops once it would wait beyond so many `seconds`."""
    outages = _Outages()
    downloads = [Download(workspace, job, outages) for job in jobs]

    def each(doing: str) -> Iterator[Download]:
        return track(downloads, doing) if jobs[1:] else iter(downloads)

    for one in each("Fetching the current forecasts"):
        one.fetch_latest(CURRENT)
    for one in each("Fetching the recent history"):
        one.fetch_latest(HISTORY, PROMPT, CURRENT)  # a new site is stored only now
    deadline = clock.now() + seconds
    # With several sites, each gets its two years before any gets more.
    ages = (0, _RECENT_DAYS, _TWO_YEARS, _ALL_DAYS) if jobs[1:] else (0, _RECENT_DAYS, _ALL_DAYS)
    for youngest, oldest in pairwise(ages):
        for one in each("Filling in"):
            one.fill_in(window(one.job, youngest, oldest), deadline)
    if postponed := [one.job.site.name for one in downloads if one.postponed]:
        whose = f"{len(postponed)} sites" if postponed[1:] else postponed[0]
        log.info("There is more to fetch for %s. `tempcast daily` will do that as the free quota allows.", whose)
    return downloads


def window(job: Job, youngest: int = 0, oldest: int = _RECENT_DAYS) -> Span:
    """The UTC days from `youngest` to `oldest` days before the job's end. The newest window has no end."""
    tomorrow = ((clock.current_hour() if job.end is None else job.end) // DAY + 1) * DAY
    first = tomorrow - (_NEWEST_DAYS if job.only_new else oldest) * DAY
    return first, tomorrow - youngest * DAY - 1 if youngest else LATEST


@dataclass
class _Outages:
    """For each service, the errors of the last sites in a row that could not use it."""

    errors: dict[type, list[Unavailable]] = field(default_factory=dict)

    @contextmanager
    def watching(self, part: Part) -> Iterator[None]:
        errors = self.errors.setdefault(type(part.source), [])
        if errors and (len(errors) >= _MOST_MISSES or isinstance(errors[-1], LimitReached)):
            raise errors[-1].with_traceback(None)
        try:
            yield
        except Unavailable as error:
            errors.append(error)
            raise
        errors.clear()


class Download:
    """One site's. A part that fails is not tried again, and stops no other."""

    def __init__(self, workspace: Workspace, job: Job, outages: _Outages) -> None:
        self.job, self.postponed = job, False
        self._workspace, self._outages = workspace, outages
        self._news: Counter[str] = Counter()
        self._errors: list[tuple[str, TempcastError]] = []
        self._done: set[tuple[Part, Span]] = set()
        self._parts = guidance_parts(job)
        try:
            self._parts[:0] = history_parts(job)
        except TempcastError as error:  # the source's plugin is broken or gone
            self._errors.append((HISTORY, error))

    def fetch_latest(self, *kinds: str) -> None:
        only_new = self.job.only_new
        for part in [part for part in self._parts if part.kind in kinds]:
            self._fetch(part, window(self.job), LATEST * HOUR, spare_only=only_new, optional=only_new)

    def fill_in(self, hours: Span, deadline: Instant) -> None:
        """From spare quota. History that the user is waiting for goes on past the deadline, and fails if cut short."""
        for part in [] if self.job.only_new else list(self._parts):
            optional = part.kind == PAST or not self.job.patience
            self._fetch(part, hours, deadline if optional else LATEST * HOUR, spare_only=True, optional=optional)

    def result(self) -> Fetched:
        """What was new. If a part failed, its error is raised instead."""
        db, site = self._workspace.db, self.job.site
        if self.job.awaits_history:
            raise next((error for kind, error in self._errors if kind == HISTORY), None) or self._found_nothing()
        if self._errors:
            raise self._failure() from self._errors[0][1].__cause__
        return Fetched(site, stored_span(self._workspace, site), guidance.span(db, site), **self._news)

    def _fetch(self, part: Part, hours: Span, deadline: Instant, *, spare_only: bool, optional: bool) -> None:
        """If it is `optional`, a limit that is reached postpones it instead of failing it."""
        hours = hours if part.goes_by_window or self.job.only_new else (EARLIEST, LATEST)
        if (part, hours) in self._done or not (self.job.site.id or part.kind == HISTORY):
            return
        self._done.add((part, hours))
        request = request_for(self._workspace, self.job, part, stored_span(self._workspace, self.job.site))
        try:
            self._store(part, replace(request, window=hours, deadline=deadline, spare_only=spare_only))
        except sqlite3.Error:
            raise
        except Exception as error:  # a plugin's bug must not cost the site its other data
            self._parts.remove(part)
            if optional and isinstance(error, LimitReached):
                self.postponed = True
            else:
                self._errors.append((part.kind, error if isinstance(error, TempcastError) else _broken(part, error)))

    def _store(self, part: Part, request: Request) -> None:
        if part.cost(request):
            with self._outages.watching(part):
                for chunk in part.source.fetch(request):
                    self.job, news = keep(self._workspace, self.job, part, chunk)
                    self._news += news

    def _found_nothing(self) -> TempcastError:
        fetching.forget(self._workspace.db, *self.job.cursor_key(HISTORY))
        return TempcastError(
            f"The source {self.job.source} has no temperatures for {self.job.site.name} in that period. "
            "Try an earlier --from (a reanalysis runs five days behind), or another --source."
        )

    def _failure(self) -> TempcastError:
        if wrong_usage := [error for _, error in self._errors if isinstance(error, UsageError)]:
            return wrong_usage[0]
        causes = " ".join(dict.fromkeys(str(error) for _, error in self._errors))
        if not any(isinstance(error, ServiceError) for _, error in self._errors):
            return TempcastError(causes)
        parts = " and ".join(dict.fromkeys(kind for kind, _ in self._errors))
        return ServiceError(
            f"Could not fetch all of {self.job.site.name}'s {parts}. {causes} "
            "What arrived is stored, and the next fetch carries on from there."
        )


def _broken(part: Part, error: Exception) -> TempcastError:
    broken = TempcastError(f"Fetching the {part.name} broke with {error!r}. Tell its author; --debug shows where.")
    broken.__cause__ = error
    return broken
