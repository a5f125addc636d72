"""One site's download: its history, the prompt series and guidance, each chunk stored as it arrives."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tempcast.archive.workspace import Workspace, claim
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.ingest.parts import CURRENT, HISTORY, PROMPT, Job, Part, guidance_parts, history_parts, request_for
from tempcast.plugin.source import Chunk, LimitReached, ServiceError, Unavailable
from tempcast.results.fetched import Fetched
from tempcast.sources.spans import Span
from tempcast.store import credits, fetching, guidance, history, sites
from tempcast.store.database import transaction

log = logging.getLogger(__name__)


def download(workspace: Workspace, job: Job) -> Fetched:
    """Fetch every part that can be had. If one fails, the others are stored before the error is raised."""
    return _Download(workspace, job).run()


def stored_span(workspace: Workspace, site: Site) -> Span | None:
    return workspace.span(site) if history.span(workspace.db, site) else None


class _Download:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self.workspace, self.db, self.job = workspace, workspace.db, job
        self.counts: Counter[str] = Counter()
        self.errors: dict[str, TempcastError] = {}
        self.started: set[Part] = set()
        self.prompt_end = job.end

    def run(self) -> Fetched:
        """After each chunk of history, newest first, come the other parts for that period.

        So wherever a first download stops, what is stored is a whole, if shorter, record to forecast from.
        """
        others = guidance_parts(self.job)
        if self.job.source:
            with self._attempt(HISTORY):
                own, *others = *history_parts(self.job), *others
                for chunk in own.source.fetch(request_for(self.workspace, self.job, own, None)):
                    self._keep(own, chunk)
                    self._catch_up(others)
            if self.job.awaits_history:
                raise self.errors.get(HISTORY) or self._found_nothing()
        self._catch_up(others)
        if self.errors:
            raise self._failure()
        site = self.job.site
        return Fetched(site, stored_span(self.workspace, site), guidance.span(self.db, site), **self.counts)

    def _catch_up(self, parts: list[Part]) -> None:
        for part in [] if self.job.awaits_history else parts:
            limited = any(isinstance(error, LimitReached) for error in self.errors.values())
            if limited or part.kind in self.errors or (part.kind == CURRENT and part in self.started):
                continue
            request = request_for(self.workspace, self.job, part, stored_span(self.workspace, self.job.site))
            if part.kind == PROMPT:  # later rounds go on backwards, without asking for the newest days again
                request = replace(request, end=self.prompt_end)
                self.prompt_end = request.periods[0][0] - 1 if request.periods else self.prompt_end
            self.started.add(part)
            with self._attempt(part.kind):
                for chunk in part.source.fetch(request):
                    self._keep(part, chunk)

    @contextmanager
    def _attempt(self, kind: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except TempcastError as error:
            self.errors[kind] = error

    def _keep(self, part: Part, chunk: Chunk) -> None:
        with transaction(self.db):
            if self.job.awaits_history and len(chunk.history.observed):
                self._claim_site()
            site = _described(self.job.site, chunk)
            if not self.job.awaits_history:
                if site != self.job.site:
                    site = sites.save(self.db, _described(self.workspace.site(site.name), chunk))
                self._save_data(site, chunk, part.source.terms)
            self.job = replace(self.job, site=site)
            fetching.advance(self.db, *self.job.cursor_key(part.name), chunk.memo)

    def _claim_site(self) -> None:
        """Store the site with its source, and give it the cursor that was kept for it."""
        site, key = self.job.site, self.job.cursor_key(HISTORY)
        stored = sites.find(self.db, site.name) if site.id else None
        site = sites.save(self.db, replace(claim(stored or site, str(self.job.source)), origin=site.origin))
        self.job = replace(self.job, site=site)
        fetching.advance(self.db, site.id, HISTORY, fetching.cursor(self.db, *key))
        fetching.forget(self.db, *key)

    def _save_data(self, site: Site, chunk: Chunk, terms: str) -> None:
        final = history.save(self.db, site, chunk.history)
        prompt = history.save(self.db, site, chunk.prompt, prompt=True).added
        values = guidance.save(self.db, site, chunk.guidance) if len(chunk.guidance) else 0
        if final.added or prompt or values:
            credits.add(self.db, site, chunk.credit)
            if credits.mark_shown(self.db, terms):
                log.info("%s", terms)
        self.counts.update(added=final.added, revised=final.replaced, prompt=prompt, guidance=values)

    def _found_nothing(self) -> TempcastError:
        fetching.forget(self.db, *self.job.cursor_key(HISTORY))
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
