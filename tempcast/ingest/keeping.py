"""Storing one chunk of a download, whole or not at all."""

import logging
from collections import Counter
from dataclasses import replace

from tempcast.archive.workspace import Workspace, claim
from tempcast.core.site import Site
from tempcast.ingest.parts import HISTORY, Job, Part
from tempcast.plugin.source import Chunk
from tempcast.store import credits, fetching, guidance, history, recent_readings, sites
from tempcast.store.database import Database, transaction

log = logging.getLogger(__name__)


def keep(workspace: Workspace, job: Job, part: Part, chunk: Chunk) -> tuple[Job, Counter[str]]:
    """Return the job with its site as it now is, and how much was new, under the names that Fetched has."""
    db = workspace.db
    with transaction(db):
        if part.kind == HISTORY and job.awaits_history:
            if not len(chunk.history.observed):
                fetching.advance(db, *job.cursor_key(HISTORY), chunk.memo)
                return replace(job, site=_described(job.site, chunk)), Counter()
            job = _tied_to_source(db, job)
        if _described(job.site, chunk) != job.site:  # read again, since its settings may have changed meanwhile
            job = replace(job, site=sites.save(db, _described(workspace.site(job.site.name), chunk)))
        news = _save_data(db, job.site, chunk)
        if news:
            credits.add(db, job.site, chunk.credit)
            if credits.mark_shown(db, part.source.terms):
                log.info("%s", part.source.terms)
        # A look for new readings that finds none writes nothing.
        if news or not (job.only_new and part.kind == HISTORY):
            fetching.advance(db, *job.cursor_key(part.name), chunk.memo)
    return job, news


def _tied_to_source(db: Database, job: Job) -> Job:
    """Store the site with its source, and give it the cursor that was kept for it until now."""
    key, stored = job.cursor_key(HISTORY), sites.find(db, job.site.name) if job.site.id else None
    site = sites.save(db, replace(claim(stored or job.site, str(job.source)), origin=job.site.origin))
    fetching.advance(db, site.id, HISTORY, fetching.cursor(db, *key))
    fetching.forget(db, *key)
    return replace(job, site=site)


def _save_data(db: Database, site: Site, chunk: Chunk) -> Counter[str]:
    final = history.save(db, site, chunk.history)
    prompt = history.save(db, site, chunk.prompt, prompt=True).added
    if chunk.readings:
        recent_readings.save(db, site, chunk.readings)
    values = guidance.save(db, site, chunk.guidance) if len(chunk.guidance) else 0
    return +Counter(added=final.added, revised=final.replaced, prompt=prompt, guidance=values)


def _described(site: Site, chunk: Chunk) -> Site:
    elevation = chunk.elevation if site.elevation is None else site.elevation
    return replace(site, origin=chunk.origin or site.origin, elevation=elevation)
