"""Bringing every site's data up to date, from the services and from its watched files."""

import glob
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tempcast.core.site import Site
from tempcast.store import guidance, memos
from tempcast.workflows.daily.day import Day, Trouble
from tempcast.workflows.sites import watched_guidance
from tempcast.workflows.spread import attempt
from tempcast.workflows.workspace import Workspace

_SEEN = "watched files"

log = logging.getLogger(__name__)


def fetch_all(workspace: Workspace, sites: Sequence[Site], day: Day) -> None:
    """Sites in use come first, so that the first downloads of new ones cannot use up their quota."""
    from tempcast.sources.http import LimitReached, Unavailable
    from tempcast.workflows.fetch import fetch, refresh_all

    if outcome := day.attempt(None, "fetch", partial(refresh_all, workspace, sites)):
        day.troubles += [Trouble(name, "fetch", reason) for name, reason in outcome.failed.items()]
    for site in sites:
        # Watched files or imported guidance show that the site's history is going to come from the user.
        if not (site.source or site.watched or guidance.span(workspace.db, site)):
            result = attempt(partial(fetch, workspace, site.name))
            if isinstance(result, Exception):
                day.fail(site, "fetch", result)
            if isinstance(result, LimitReached | Unavailable):
                return


def import_watched(workspace: Workspace, site: Site, day: Day) -> None:
    """Import the files that are new or have changed, oldest first, each on its own so that a bad one blocks none."""
    seen = memos.load(workspace.db, site, _SEEN)
    for patterns, is_guidance in ((site.watched, False), (watched_guidance(workspace, site), True)):
        stamps = {path: _stamp(path) for pattern in patterns for path in _matching(site, pattern)}
        for path in sorted(stamps, key=lambda path: (stamps[path], path)):
            if seen.get(path) != stamps[path]:
                day.attempt(site, "import", partial(_import, workspace, site, path, stamps[path], is_guidance))


def _matching(site: Site, pattern: str) -> list[str]:
    paths = [path for path in glob.glob(pattern, recursive=True) if Path(path).is_file()]  # noqa: PTH207
    if not paths:
        log.warning("%s watches %s, and no file matches.", site.name, pattern)
    return paths


def _stamp(path: str) -> list[int]:
    status = Path(path).stat()
    return [status.st_mtime_ns, status.st_size]


def _import(workspace: Workspace, site: Site, path: str, stamp: list[int], is_guidance: bool) -> None:
    from tempcast.workflows.importing import import_files

    import_files(workspace, [path], site.name, guidance=is_guidance)
    memos.update(workspace.db, site, _SEEN, {path: stamp})
