"""Importing the files that a site watches."""

import glob
import logging
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.store import watched_files
from tempcast.store.watched_files import Stamp
lazy from tempcast.ingest.importing import ImportRequest, import_files

log = logging.getLogger(__name__)


def watched_imports(workspace: Workspace, site: Site) -> Iterator[Callable[[], None]]:
    """An import for each file that is new or has changed, oldest first. Each can fail without blocking the others."""
    seen = watched_files.load(workspace.db, site)
    for patterns, is_guidance in ((site.watched, False), (site.watched_guidance, True)):
        stamps = {path: _stamp(path) for pattern in patterns for path in _matching(site, pattern)}
        for path in sorted(stamps, key=lambda path: (stamps[path], path)):
            if seen.get(path) != stamps[path]:
                yield partial(_import, workspace, site, path, stamps[path], is_guidance)


def _matching(site: Site, pattern: str) -> list[str]:
    paths = [path for path in glob.glob(pattern, recursive=True) if Path(path).is_file()]  # noqa: PTH207
    if not paths:
        log.warning("%s watches %s, and no file matches.", site.name, pattern)
    return paths


def _stamp(path: str) -> Stamp:
    status = Path(path).stat()
    return Stamp(status.st_mtime_ns, status.st_size)


def _import(workspace: Workspace, site: Site, path: str, stamp: Stamp, is_guidance: bool) -> None:
    import_files(workspace, ImportRequest([Path(path)], site.name, guidance=is_guidance))
    watched_files.save(workspace.db, site, path, stamp)
