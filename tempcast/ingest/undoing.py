"""Taking an import back."""

from dataclasses import replace
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import TempcastError
from tempcast.results.imported import Undone
from tempcast.store import history, imports, sites
from tempcast.store.database import transaction


def undo_import(workspace: Workspace, site_name: str | None = None, which: int | Path | None = None) -> Undone:
    """Undo the import with this number, the newest one of this file, or else the site's newest."""
    db, site = workspace.db, workspace.site(site_name)
    with transaction(db):
        held = imports.undoable(db, site)
        if isinstance(which, Path):
            held = [past for past in held if str(which.resolve()) in past.files]
        elif which is not None:
            held = [past for past in held if past.number == which]
        if not held:
            named = "" if which is None else f" {which}" if isinstance(which, int) else f" of {which}"
            raise TempcastError(
                f"{site.name} has no import{named} to undo. One can be undone once, within {imports.KEPT_DAYS} days."
            )
        past = held[-1]
        span = imports.hours_changed(db, past)
        before = history.load(db, site, *span)
        forecast_rows = imports.undo(db, site, past)
        after = history.load(db, site, *span).between(before.start, before.end)
        restored, removed = history.note_undone(db, site, before, after)
        if not history.span(db, site) and site.source in ("table", "grid"):
            sites.save(db, replace(site, source=None, origin=None))  # free for another source again
    return Undone(site, past.files, past.imported_at, restored, removed, forecast_rows)
