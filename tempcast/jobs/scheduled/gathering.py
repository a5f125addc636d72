"""Bringing every site's data up to date, from the services and from its watched files."""

from collections.abc import Sequence
from functools import partial

from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.ingest.watching import watched_imports
from tempcast.results.run import RunLog, Trouble
lazy from tempcast.ingest.fetch import refresh_all


def fetch_all(workspace: Workspace, sites: Sequence[Site], run: RunLog) -> None:
    if outcome := run.attempt(None, "fetch", partial(refresh_all, workspace, sites)):
        run.troubles += [Trouble(name, "fetch", reason) for name, reason in outcome.failed.items()]


def import_watched(workspace: Workspace, site: Site, run: RunLog) -> None:
    for import_one in watched_imports(workspace, site):
        run.attempt(site, "import", import_one)
