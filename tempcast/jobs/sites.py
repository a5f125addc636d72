"""Listing and changing sites."""

import glob
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tempcast.archive.models import site_models
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import EARLIEST, LATEST, When
from tempcast.core.crops import STAGES, find_crop, find_stage
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.rival import check_rival
from tempcast.core.site import Site, Thresholds
from tempcast.core.units import Unit
from tempcast.jobs.scheduled.lock import daily_lock, round_lock
from tempcast.plugin.registry import model_name
from tempcast.reports.files import INDEX, json_name, page_name
from tempcast.results.site import SiteDetails
from tempcast.sources import spans
from tempcast.store import guidance as guidance_store
from tempcast.store import rivals, sites
from tempcast.store.database import transaction
from tempcast.store.rivals import Rival
lazy from tempcast.jobs.forecast import follow_settings
lazy from tempcast.jobs.scheduled.pushing import withdraw
lazy from tempcast.jobs.train import check_hours

_NO_CROP = ("", "none", "off")


def every_site(workspace: Workspace) -> list[Site]:
    return sites.every(workspace.db)


def details(workspace: Workspace, site: Site) -> SiteDetails:
    try:
        history = workspace.span(site)
    except TempcastError:
        history = None
    watched = {rival.name: rival.watched for rival in rivals.every(workspace.db, site)}
    return SiteDetails(site, history, guidance_store.span(workspace.db, site), site_models(workspace, site), watched)


def rename(workspace: Workspace, name: str | None, new_name: str) -> Site:
    """Rename a site, and delete the report files under its old name."""
    with daily_lock(workspace), round_lock(workspace):
        with _editing(workspace, name) as old:
            renamed = sites.save(workspace.db, replace(old, name=new_name))
        if renamed != old:
            _delete_reports(workspace, old)
    return renamed


def remove(workspace: Workspace, name: str | None) -> None:
    """Delete a site with all that is stored for it, and its report files."""
    with daily_lock(workspace), round_lock(workspace):
        site = workspace.site(name)
        sites.remove(workspace.db, site)
        _delete_reports(workspace, site)


def change(workspace: Workspace, name: str | None, given: Mapping[str, object]) -> Site:
    """Set any of THRESHOLDS, `crop`, `stage`, `elevation`, `zone`, `hours` and `models`, as a person types them.

    None leaves one as it is.
    """
    typed = {setting: str(value) for setting, value in given.items() if value is not None}
    if not typed:
        raise UsageError("Say what to set, such as --frost -2. See `tempcast sites set --help`.")
    with _editing(workspace, name) as site:
        changed = sites.save(workspace.db, with_typed(site, typed, workspace.settings.unit))
    if replace(changed, zone=site.zone, models=site.models, horizon=site.horizon) != site:
        follow_settings(workspace, changed)
    return changed


def with_typed(site: Site, typed: Mapping[str, str], unit: Unit) -> Site:
    """A crop sets the frost threshold, unless that is given too."""
    site, changes = _with_crop(site, typed.get("crop"), typed.get("stage")), {}
    for setting, value in typed.items():
        if setting in ("crop", "stage"):
            continue
        if setting == "elevation":
            site = replace(site, elevation=_elevation(value))
        elif setting == "zone":
            site = replace(site, zone=str(clock.parse_zone(value)))
        elif setting == "models":
            site = replace(site, models=_models(value))
        elif setting == "hours":
            site = replace(site, horizon=_hours(value))
        elif setting in ("frost", "heat") and value.strip().lower() == "off":
            site = replace(site, muted=tuple(sorted({*site.muted, setting})))
        else:
            site = replace(site, muted=tuple(each for each in site.muted if each != setting))
            changes[setting] = _chance(value) if setting == "alert_chance" else round(unit.parse(value), 6)
    thresholds = replace(site.thresholds, **changes)
    if thresholds.frost >= thresholds.heat and not site.muted:
        frost, heat = (f"{unit.temperature(value):g} {unit.symbol}" for value in (thresholds.frost, thresholds.heat))
        raise UsageError(f"The frost threshold, {frost}, must be below the heat threshold, {heat}. Check the unit.")
    return replace(site, thresholds=thresholds)


def watch(
    workspace: Workspace,
    name: str | None,
    patterns: Sequence[str],
    *,
    guidance: bool = False,
    rival: str | None = None,
    undo: bool = False,
) -> Site:
    """Have `daily` import the files that match, or with `undo` stop it. No pattern stops all, or a rival's."""
    if not (patterns or undo):
        raise UsageError("Name a file, a folder or a quoted pattern such as 'logger/*.csv'.")
    check_rival(rival, guidance=guidance)
    db, named = workspace.db, [_absolute(pattern) for pattern in patterns]
    with _editing(workspace, name) as site:
        if undo and rival and not rivals.find(db, site, rival):
            raise TempcastError(f"{site.name} has no rival {rival!r}. See `tempcast rivals`.")
        if not (undo or guidance or rival) and site.source not in (None, "table", "grid"):
            raise TempcastError(f"{site.name} takes its history from {site.source}. Watch files with another site.")
        owner = rivals.find_or_add(db, site, rival) if rival else guidance
        held: dict[bool | Rival, Sequence[str]] = {False: site.watched, True: site.watched_guidance}
        held |= {each: each.watched for each in rivals.every(db, site)}
        stopped = named or (held[owner] if rival else [*chain(*held.values())])
        if unknown := [pattern for pattern in named if undo and pattern not in chain(*held.values())]:
            raise TempcastError(f"{site.name} does not watch {unknown[0]}. See `tempcast sites show`.")
        kept = {kind: [each for each in old if each not in stopped] for kind, old in held.items()}
        kept[owner] += [] if undo else dict.fromkeys(named)
        for each in rivals.every(db, site):
            rivals.watch(db, each, kept[each])
        return sites.save(db, replace(site, watched=tuple(kept[False]), watched_guidance=tuple(kept[True])))


def exclude(
    workspace: Workspace, name: str | None, start: When | None, end: When | None, *, undo: bool = False
) -> Site:
    """Distrust a period's readings, or with `undo` trust them again. Nothing is deleted."""
    if start is None and not undo:
        raise UsageError("Say when the bad readings begin, with --from.")
    with _editing(workspace, name) as site:
        first = EARLIEST if start is None else clock.parse_hour(start, site.clock)
        last = (LATEST if undo else clock.current_hour()) if end is None else clock.parse_last_hour(end, site.clock)
        if first > last:
            raise UsageError(f"--from {start} is after {f'--to {end}' if end else 'now'}.")
        period = first, last
        if undo and not spans.within(site.excluded, period):
            raise TempcastError(f"{site.name} has nothing excluded then. See `tempcast sites show`.")
        excluded = spans.without(site.excluded, [period]) if undo else spans.merged([*site.excluded, period])
        return sites.save(workspace.db, replace(site, excluded=tuple(excluded)))


@contextmanager
def _editing(workspace: Workspace, name: str | None) -> Iterator[Site]:
    """Reading and writing in one transaction loses no change that another process makes meanwhile."""
    with transaction(workspace.db):
        yield workspace.site(name)


def _delete_reports(workspace: Workspace, site: Site) -> None:
    """The index would link to a missing page, so it goes too, until the next `daily` or `report --all-sites`."""
    page, json, index = (workspace.settings.reports_folder / name for name in (page_name(site), json_name(site), INDEX))
    for path in (json, page, index) if page.exists() else (json,):
        if not workspace.is_store(path):
            path.unlink(missing_ok=True)
    withdraw(workspace.settings, site)


def _with_crop(site: Site, crop: str | None, stage: str | None) -> Site:
    if crop is None and stage is None:
        return site
    if (stage or crop or "").strip().lower() in _NO_CROP and (crop or "").strip().lower() in _NO_CROP:
        # A threshold that came from the crop goes with it.
        is_own = not site.buds or site.thresholds.frost != site.buds.kill_10
        frost = site.thresholds.frost if is_own else Thresholds.frost
        return replace(site, crop=None, stage=None, thresholds=replace(site.thresholds, frost=frost))
    if not (name := find_crop(crop) if crop else site.crop):
        raise UsageError(f"Say which crop is at that stage, with --crop. Choose from: {', '.join(STAGES)}.")
    buds = find_stage(name, stage or (site.stage if name == site.crop else None))
    thresholds, muted = replace(site.thresholds, frost=buds.kill_10), tuple(set(site.muted) - {"frost"})
    return replace(site, crop=name, stage=buds.name, thresholds=thresholds, muted=muted)


def _elevation(typed: str) -> float:
    match = re.fullmatch(r"([-+]?\d+(?:\.\d+|,\d\d?)?)\s*(m|ft|feet|)", typed.strip().lower())
    metres = float(match[1].replace(",", ".")) * (0.3048 if "f" in match[2] else 1) if match else math.nan
    if not -500 <= metres <= 9000:
        raise UsageError(f"{typed!r} is not an elevation. Write it in metres, as 1250, or as 4100 ft.")
    return round(metres, 1)


def _models(typed: str) -> tuple[str, ...]:
    names = re.findall(r"[^\s,;]+", typed)
    return () if names == ["default"] else tuple(dict.fromkeys(map(model_name, names)))


def _hours(typed: str) -> int:
    if not re.fullmatch(r"\d{1,9}(\.0*)?", typed.strip()):
        raise UsageError(f"{typed!r} is not a whole number of hours.")
    return check_hours(int(float(typed)))


def _chance(typed: str) -> float:
    """30%, 30 and 0.3 are all the same. A bare 1 could be either, so it is refused."""
    match = re.fullmatch(r"(\d*[.,]?\d+)\s*(%?)", typed.strip())
    number = float(match[1].replace(",", ".")) if match else 0
    chance = number / 100 if match and (match[2] or number > 1) else number
    if not 0 < chance < 1:
        raise UsageError(f"{typed!r} is not a chance between 0% and 100%. Write it as 30% or 0.3.")
    return chance


def _absolute(pattern: str) -> str:
    """Cron's working directory is not the user's. A folder stands for the files in it."""
    path = Path(pattern).expanduser()
    if path.exists():  # then brackets and the like are part of its name
        return glob.escape(str(path.absolute())) + "/*" * path.is_dir()
    return str(Path(glob.escape(str(Path.cwd()))) / path)
