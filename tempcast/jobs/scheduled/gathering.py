"""Bringing every site's data up to date, from the services and from its watched files."""

from collections.abc import Sequence
from functools import partial

from tempcast.archive.workspace import Workspace
from tempcast.core.attempts import attempt
from tempcast.core.site import Site
from tempcast.ingest.watching import watched_imports
from tempcast.plugin.source import LimitReached, Unavailable
from tempcast.results.run import RunLog, Trouble
from tempcast.store import guidance
lazy from tempcast.ingest.fetch import fetch, refresh_all


def fetch_all(workspace: Workspace, sites: Sequence[Site], run: RunLog) -> None:
    """Sites in use come first, so that the first downloads of new ones cannot use up their quota."""
    if outcome := run.attempt(None, "fetch", partial(refresh_all, workspace, sites)):
        run.troubles += [Trouble(name, "fetch", reason) for name, reason in outcome.failed.items()]
    for site in sites:
        # Watched files or imported guidance show that the site's history is going to come from the user.
        if not (site.source or site.watched or guidance.span(workspace.db, site)):
            result = attempt(partial(fetch, workspace, site.name))
            if isinstance(result, Exception):
                run.fail(site, "fetch", result)
            if isinstance(result, LimitReached | Unavailable):
                return


def import_watched(workspace: Workspace, site: Site, run: RunLog) -> None:
    for import_one in watched_imports(workspace, site):
        run.attempt(site, "import", import_one)
