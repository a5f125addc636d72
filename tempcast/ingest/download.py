"""One site's download: its source, the prompt series and guidance, each chunk stored as it arrives."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tempcast.archive.workspace import Workspace, claim
from tempcast.core.clock import LATEST, Hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.plugin.registry import build_source
from tempcast.plugin.source import Chunk, Request, Source
from tempcast.results.fetched import Fetched
from tempcast.sources import open_meteo, spans
from tempcast.sources.guidance.open_meteo import fetch_live, fetch_past
from tempcast.sources.history import reanalysis
from tempcast.sources.http import LimitReached, ServiceError, Unavailable
from tempcast.sources.spans import Span
from tempcast.store import guidance, history, memos, sites
from tempcast.store.database import transaction

HISTORY, PROMPT, LIVE, PAST = "history", "prompt series", "current guidance", "past guidance"

_UNCLAIMED = "fetches without history"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    site: Site  # perhaps not stored yet
    source: str | None  # None: guidance only
    start: Hour | None = None
    end: Hour | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    patience: int = 0
    unattended: bool = False


def download(workspace: Workspace, job: Job) -> Fetched:
    """Fetch every part that can be had. If one fails, the others are stored before the error is raised."""
    return _Download(workspace, job).run()


def request_for(workspace: Workspace, job: Job, part: str) -> Request:
    """A request that carries on where this part of the site's last download stopped."""
    if part == HISTORY and not job.site.source:
        memo = memos.load(workspace.db, None, _UNCLAIMED).get(_unclaimed_key(job)) or {}
    else:
        memo = memos.load(workspace.db, job.site, f"fetch {part}")
    shared = partial(shared_memo, workspace)
    return Request(
        job.site, workspace.settings, job.start, job.end, job.options, memo, job.patience, shared, job.unattended
    )


def prompt_periods(workspace: Workspace, job: Job, first: Hour) -> list[Span]:
    """From the final series' first hour on, but for any time between two periods that were fetched on their own."""
    wanted = request_for(workspace, job, HISTORY).memo.get("wanted") or [(first, first)]
    return spans.within([*wanted, (wanted[-1][1], LATEST), (first, wanted[0][0])], (first, LATEST))


def stored_span(workspace: Workspace, site: Site) -> Span | None:
    return workspace.span(site) if history.span(workspace.db, site) else None


@contextmanager
def shared_memo(workspace: Workspace, topic: str) -> Iterator[dict[str, Any]]:
    with transaction(workspace.db):
        memo = memos.load(workspace.db, None, topic)
        yield memo
        memos.update(workspace.db, None, topic, memo)


def _unclaimed_key(job: Job) -> str:
    return f"{job.source} {job.site.name} {job.site.latitude} {job.site.longitude}"


class _Download:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self.workspace, self.db, self.job = workspace, workspace.db, job
        self.counts: Counter[str] = Counter()
        self.errors: dict[str, TempcastError] = {}
        self.failed_models: set[str] = set()
        self.prompt_end = job.end
        self.wants_live = job.end is None

    def run(self) -> Fetched:
        """After each chunk of history, newest first, come the other parts for that period.

        So wherever a first download stops, what is stored is a whole, if shorter, record to forecast from.
        """
        source = None
        if self.job.source:
            with self._attempt(HISTORY):
                source = build_source(self.job.source)
                for chunk in source.fetch(self._request(HISTORY)):
                    self._keep_history(chunk, source)
                    self._catch_up(source)
            if not self.job.site.source:
                raise self.errors.get(HISTORY) or self._found_nothing()
        self._catch_up(source)
        if self.errors:
            raise self._failure()
        site = self.job.site
        return Fetched(site, stored_span(self.workspace, site), guidance.span(self.db, site), **self.counts)

    def _catch_up(self, source: Source | None) -> None:
        if self.job.source and not self.job.site.source:
            return
        final = history.span(self.db, self.job.site)
        if source and source.delayed and final:
            periods = prompt_periods(self.workspace, self.job, final[0])
            self._fetch(PROMPT, lambda request: reanalysis.fetch_prompt(replace(request, end=self.prompt_end), periods))
            self.prompt_end = final[0] - 1  # or each round would ask for the unsettled newest days again
        if self.wants_live:
            self.wants_live = False
            self._fetch(LIVE, fetch_live)
        if span := stored_span(self.workspace, self.job.site):
            self._fetch(PAST, partial(fetch_past, history=span, failed=self.failed_models))

    def _fetch(self, part: str, fetch: Callable[[Request], Iterator[Chunk]]) -> None:
        if part in self.errors or any(isinstance(error, LimitReached) for error in self.errors.values()):
            return
        with self._attempt(part):
            for chunk in fetch(self._request(part)):
                self._keep(part, chunk, open_meteo.TERMS)

    @contextmanager
    def _attempt(self, part: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except TempcastError as error:
            self.errors[part] = error

    def _request(self, part: str) -> Request:
        return request_for(self.workspace, self.job, part)

    def _keep_history(self, chunk: Chunk, source: Source) -> None:
        """The site is stored and tied to its source only with its first temperatures, so a failure leaves no trace."""
        with transaction(self.db):
            if not self.job.site.source:
                memo, usable = {**self._request(HISTORY).memo, **chunk.memo}, len(chunk.history.observed) > 0
                self._set_aside(None if usable else memo)
                if not usable:
                    self.job = replace(self.job, site=_described(self.job.site, chunk))
                    return
                held = sites.find(self.db, self.job.site.name) if self.job.site.id else None
                site = replace(claim(held or self.job.site, str(self.job.source)), origin=self.job.site.origin)
                self.job, chunk = replace(self.job, site=sites.save(self.db, site)), replace(chunk, memo=memo)
            self._keep(HISTORY, chunk, source.terms)

    def _set_aside(self, memo: Mapping[str, Any] | None) -> None:
        memos.update(self.db, None, _UNCLAIMED, {_unclaimed_key(self.job): memo})

    def _keep(self, part: str, chunk: Chunk, terms: str) -> None:
        site = self.job.site
        with transaction(self.db):
            if _described(site, chunk) != site:
                site = sites.save(self.db, _described(self.workspace.site(site.name), chunk))
                self.job = replace(self.job, site=site)
            final = history.save(self.db, site, chunk.history)
            prompt = history.save(self.db, site, chunk.prompt, prompt=True).added
            values = guidance.save(self.db, site, chunk.guidance) if len(chunk.guidance) else 0
            memos.update(self.db, site, f"fetch {part}", chunk.memo)
            if (final.added or prompt or values) and terms not in memos.load(self.db, None, "terms shown"):
                log.info("%s", terms)
                memos.update(self.db, None, "terms shown", {terms: True})
        self.counts.update(added=final.added, revised=final.replaced, prompt=prompt, guidance=values)

    def _found_nothing(self) -> TempcastError:
        self._set_aside(None)
        return TempcastError(
            f"The source {self.job.source} has no temperatures for {self.job.site.name} in that period. "
            "Try an earlier --from (a reanalysis runs five days behind), or another --source."
        )

    def _failure(self) -> TempcastError:
        errors = self.errors.values()
        causes = " ".join(dict.fromkeys(map(str, errors)))
        kinds = (LimitReached, Unavailable, ServiceError)
        kind = next((kind for kind in kinds if any(isinstance(error, kind) for error in errors)), None)
        if not kind:
            return TempcastError(causes)
        return kind(
            f"Could not fetch all of {self.job.site.name}'s {' and '.join(self.errors)}. {causes} "
            "What arrived is stored, and the next fetch carries on from there."
        )


def _described(site: Site, chunk: Chunk) -> Site:
    elevation = chunk.elevation if site.elevation is None else site.elevation
    return replace(site, origin=chunk.origin or site.origin, elevation=elevation)
