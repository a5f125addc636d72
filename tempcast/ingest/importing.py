"""Bringing files into a site: tables of readings, tables of guidance, or grids."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tempcast.archive.workspace import Workspace, claim
from tempcast.core import clock, quality
from tempcast.core.answers import Answers
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.history import VARIABLES, History
from tempcast.core.progress import track
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Site, check_name
from tempcast.ingest import import_checks
from tempcast.results.imported import Imported
from tempcast.sources.grid import is_grid, read_grids
from tempcast.sources.table.guidance import GuidanceRows, read_guidance
from tempcast.sources.table.layout import Table, open_table
from tempcast.sources.table.options import checked
from tempcast.sources.table.readings import OWN_THERMOMETER, Readings, read_readings
from tempcast.sources.table.series import join, overlay
from tempcast.store import guidance as guidance_store
from tempcast.store import history as history_store
from tempcast.store import layouts, recent_readings, sites
from tempcast.store.database import transaction

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ImportRequest:
    paths: Sequence[Path]
    site: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    guidance: bool = False
    answers: Answers = field(default_factory=Answers)
    dry_run: bool = False


@dataclass(frozen=True)
class _Request:
    workspace: Workspace
    paths: Sequence[Path]
    name: str
    stored: Site | None
    latitude: float | None
    longitude: float | None
    typed: Answers
    dry_run: bool


def import_files(workspace: Workspace, asked: ImportRequest) -> Imported:
    """Store all of the files or none. The site remembers the answers for later tables of the same layout."""
    typed, files, latitude, longitude = checked(asked.answers), asked.paths, asked.latitude, asked.longitude
    name = workspace.site().name if asked.site is None else asked.site
    check_name(name, "site name")
    if latitude is not None or longitude is not None:
        workspace.site_at(name, latitude, longitude)  # refuse a wrong place before the long part
    if not files:
        raise UsageError("Name a file to import.")
    for path in files:
        if not path.is_file():
            raise TempcastError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    request = _Request(
        workspace, files, name, sites.find(workspace.db, name), latitude, longitude, typed, asked.dry_run
    )
    grids = [path for path in files if is_grid(path)]
    if grids and asked.guidance:
        raise UsageError(f"{grids[0]} is a grid file, and --guidance takes only tables.")
    if grids and len(grids) < len(files):
        raise TempcastError(f"{grids[0]} is a grid file and others are tables. Give each kind a --site of its own.")
    run = _import_guidance if asked.guidance else _import_grids if grids else _import_tables
    return replace(run(request), dry_run=asked.dry_run)


def _import_tables(request: _Request) -> Imported:
    read, answers = _read_tables(request, read_readings)
    series = join(read)
    if series.disagreements:
        log.warning("The files disagree in %s hours. The later file won.", f"{series.disagreements:,}")
    with _writing(request):
        site = claim(_site(request, next((table.place for table in read if table.place), None)), "table")
        for path, table in zip(request.paths, read, strict=True):
            with _naming(path):
                import_checks.check_origin(site.origin, table.origin)
                site = replace(site, origin=site.origin or table.origin)
                if table.place:
                    import_checks.check_place(site, table.place, insisted=request.latitude is not None)
        site = sites.save(request.workspace.db, replace(site, origin=site.origin or OWN_THERMOMETER))
        new = series.history
        held = _held_around(request.workspace, site, new)
        for table in read:
            if table.unit_remembered:
                import_checks.check_level(held, new, int(table.seconds.min()) // clock.HOUR)
        _remember(request, site, answers)
        for table in read:
            recent_readings.save(request.workspace.db, site, RawReadings.of(table.seconds, table.columns))
        imported = _save(request.workspace, site, new, series.over(held.between(new.start, new.end)), held)
    tables = [(path, table.understood) for path, table in zip(request.paths, read, strict=True)]
    return replace(imported, tables=tables)


def _import_guidance(request: _Request) -> Imported:
    db = request.workspace.db
    read, answers = _read_tables(request, read_guidance)
    with _writing(request):
        site = sites.save(db, _site(request, None))
        _remember(request, site, answers)
        added = sum(guidance_store.save(db, site, table.guidance) for table in read)
    tables = [(path, table.understood) for path, table in zip(request.paths, read, strict=True)]
    valid = np.concatenate([table.guidance.valid for table in read])
    return Imported(site, valid, added, tables=tables, guidance=True)


def _import_grids(request: _Request) -> Imported:
    db, place = request.workspace.db, (request.latitude, request.longitude)
    if request.stored:
        claim(request.stored, "grid")
        place = request.stored.latitude, request.stored.longitude
    grid = read_grids(request.paths, *place)
    for note in grid.notes:
        log.info("%s", note)
    with _writing(request):
        site = claim(_site(request, (grid.latitude, grid.longitude)), "grid")
        if not (site.origin and history_store.span(db, site)):
            site = replace(site, origin=grid.origin)
        elif len(grid.history.observed):
            import_checks.check_origin(site.origin, grid.origin)
        site, new = sites.save(db, site), grid.history
        return _save(request.workspace, site, new, new, _held_around(request.workspace, site, new))


def _read_tables[Read: (Readings, GuidanceRows)](
    request: _Request, read: Callable[[Table, Answers, Answers], Read]
) -> tuple[list[Read], dict[str, Answers]]:
    """Each file's contents, and the site's answers by layout with what these files add."""
    answers = layouts.load(request.workspace.db, request.stored) if request.stored else {}
    sheet = request.typed.sheet or next((known.sheet for known in answers.values()), None)
    tables = []
    for path in track(request.paths, "Reading tables"):
        with _naming(path):
            table = open_table(path, sheet)
            tables.append(read(table, request.typed, answers.get(table.layout, Answers())))
        for note in tables[-1].understood.notes:
            log.warning("%s: %s", path, note)
        answers[table.layout] = tables[-1].answers
    return tables, {layout: replace(known, sheet=sheet) for layout, known in answers.items()}


def _remember(request: _Request, site: Site, answers: Mapping[str, Answers]) -> None:
    for layout, known in answers.items():
        layouts.save(request.workspace.db, site, layout, known)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except TempcastError as error:
        raise TempcastError(f"{path}: {error}") from error


@contextmanager
def _writing(request: _Request) -> Iterator[None]:
    """A dry run does all the work, so that its counts and its refusals are the real ones."""
    with transaction(request.workspace.db):
        yield
        if request.dry_run:
            request.workspace.db.rollback()


def _site(request: _Request, place: tuple[float, float] | None) -> Site:
    """The stored site, or a new one at the typed place, else at the files' own."""
    typed = request.latitude, request.longitude
    site = request.workspace.site_at(
        request.name, *(place if place and not request.stored and None in typed else typed)
    )
    # A fixed offset or UTC is a logger's habit, while a place's name is the clock that its people live by.
    zone = str(clock.parse_zone(request.typed.tz or "UTC"))
    return replace(site, zone=zone) if not site.id and "/" in zone and not zone.startswith("Etc/") else site


def _held_around(workspace: Workspace, site: Site, new: History) -> History:
    start, end = new.start - quality.REACH, new.end + quality.REACH
    return history_store.load(workspace.db, site, start, end).between(start, end)


def _save(workspace: Workspace, site: Site, read: History, new: History, held: History) -> Imported:
    """Store `new`, which is what was read less the values that yield to those held."""
    saved = history_store.save(workspace.db, site, new)
    overlay(held, new)
    flags = quality.flags(held)[quality.REACH : -quality.REACH]
    flagged = {
        (variable, flag): count
        for column, variable in enumerate(VARIABLES)
        for flag in quality.Flag
        if flag and (count := int((flags[:, column] == flag).sum()))
    }
    known = ~np.isnan(read.values)
    variables = tuple(variable for column, variable in enumerate(VARIABLES) if known[:, column].any())
    return Imported(site, read.hours[known.any(axis=1)], saved.added, saved.replaced, variables, flagged)
