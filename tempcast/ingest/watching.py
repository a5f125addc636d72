"""Importing the files that a site watches."""

import glob
import hashlib
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.ingest.catching_up import catch_up
from tempcast.ingest.import_request import ImportRequest, naming
from tempcast.sources.table import weewx
from tempcast.store import rivals, watched_files
from tempcast.store.watched_files import Seen
lazy from tempcast.ingest.importing import import_files

_CONTEXT = 2000  # old lines of a grown file that are read again, as they show its order, its steps and its kind of rain

log = logging.getLogger(__name__)


def watched_imports(workspace: Workspace, site: Site) -> Iterator[Callable[[], None]]:
    """A step for each file that may have news, oldest first. Each can fail without blocking the others."""
    seen = watched_files.load(workspace.db, site)
    kinds: list[tuple[Sequence[str], bool, str | None]] = [
        (site.watched, False, None),
        (site.watched_guidance, True, None),
    ]
    kinds += [(rival.watched, False, rival.name) for rival in rivals.every(workspace.db, site)]
    for patterns, is_guidance, rival in kinds:
        stamps = {path: _stamp(path) for pattern in patterns for path in _matching(site, pattern)}
        for path in sorted(stamps, key=lambda path: (stamps[path].modified_ns, path)):
            before, now = seen.get(path, Seen()), stamps[path]
            # A database can gain rows in its log while its own file stays as it was.
            if before.read_until or before.stamp != now.stamp:
                request = ImportRequest([Path(path)], site.name, guidance=is_guidance, rival=rival, watched=True)
                yield partial(_import_if_new, workspace, site, path, request, before, now)
    if site.source == "table":
        yield partial(catch_up, workspace.db, site)


def _matching(site: Site, pattern: str) -> list[str]:
    paths = [path for path in glob.glob(pattern, recursive=True) if Path(path).is_file()]  # noqa: PTH207
    if not paths:
        log.warning("%s watches %s, and no file matches.", site.name, pattern)
    return [path for path in paths if not path.endswith(("-wal", "-shm", "-journal"))]  # SQLite's own side files


def _unchanged_lines(path: Path, before: Seen) -> int:
    """How many lines it had before, if it has only grown since."""
    with path.open("rb") as stream:
        old = stream.read(before.size)
    return old.count(b"\n") if hashlib.sha256(old).hexdigest() == before.digest else 0


def _gist(note: str) -> str:
    """A warning without its counts, which change as a file grows."""
    return re.sub(r"[\d,]+", "", note)


def _stamp(path: str) -> Seen:
    status = Path(path).stat()
    return Seen(status.st_mtime_ns, status.st_size, status.st_ctime_ns)


def _import_if_new(
    workspace: Workspace, site: Site, path: str, request: ImportRequest, before: Seen, now: Seen
) -> None:
    db, is_archive = workspace.db, weewx.is_archive(Path(path))
    if is_archive:
        with naming(path):
            if not weewx.has_rows(Path(path), before.read_until):
                return
    else:
        with Path(path).open("rb") as stream:
            now = replace(now, digest=hashlib.file_digest(stream, "sha256").hexdigest(), said=before.said)
        # Format 1 kept no digest, only the time and the size.
        as_in_format_1 = not before.digest and before.stamp[:2] == now.stamp[:2]
        if as_in_format_1 or watched_files.has_digest(db, site, now.digest):
            watched_files.save(db, site, path, now)
            return
        request = replace(request, from_line=max(0, _unchanged_lines(Path(path), before) - _CONTEXT))
    imported = import_files(workspace, replace(request, after=before.read_until))
    for note in imported.notes:
        if _gist(note) not in map(_gist, before.said):
            log.warning("%s: %s", site.name, note)
    if imported.overruled:
        what = "row" if imported.guidance else "hour"
        count = f"{imported.overruled:,} stored {what}{'s' * (imported.overruled > 1)}"
        log.warning("%s: %s replaced %s with other values. To undo that: %s", site.name, path, count, imported.undo)
    # Rows that are still in the future must be read once their time has come.
    if not imported.has_future_rows:
        read_until = imported.newest if is_archive else 0
        watched_files.save(db, site, path, replace(now, read_until=read_until, said=tuple(imported.notes)))
