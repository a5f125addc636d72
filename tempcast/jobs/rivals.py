"""Listing and removing a site's rivals and the weather models in its guidance."""

import glob
from collections.abc import Sequence

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.jobs.scheduled.lock import daily_lock, round_lock
from tempcast.results.rivals import Held
from tempcast.store import guidance, rivals, versions, watched_files
from tempcast.store.database import transaction


def held_by(workspace: Workspace, sites: Sequence[Site]) -> list[Held]:
    db, held = workspace.db, []
    for site in sites:
        held += [
            Held(site, each.name, "rival", *rivals.extent(db, each), each.watched) for each in rivals.every(db, site)
        ]
        held += [Held(site, name, "guidance", *extent) for name, extent in guidance.extents(db, site).items()]
    return held


def find(workspace: Workspace, site: Site, name: str, *, is_guidance: bool = False) -> Held:
    """A weather model is an input, so it is found only by one who says that a weather model is meant."""
    held = held_by(workspace, [site])
    named = {each.kind == "guidance": each for each in held if each.name.lower() == name.strip().lower()}
    if is_guidance in named:
        return named[is_guidance]
    if named:
        advice = "a rival. Leave out" if is_guidance else "a weather model that forecasts are made from. Add"
        raise UsageError(f"{name} is {advice} --guidance to remove it.")
    others = ", ".join(each.name for each in held)
    raise TempcastError(f"{site.name} has no rival or weather model {name!r}.{others and f' It has: {others}.'}")


def remove(workspace: Workspace, held: Held) -> None:
    """A rival's files are no longer watched. Models that learned from a weather model are trained afresh."""
    db, site = workspace.db, held.site
    with daily_lock(workspace), round_lock(workspace), transaction(db):
        if held.kind == "guidance":
            guidance.remove_model(db, site, held.name)
            versions.outdate_guided(db, site)
        elif rival := rivals.find(db, site, held.name):
            rivals.remove(db, rival)
            paths = [path for pattern in rival.watched for path in glob.glob(pattern, recursive=True)]  # noqa: PTH207
            watched_files.forget(db, site, paths)
