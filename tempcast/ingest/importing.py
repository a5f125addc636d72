"""Bringing files into a site: tables of readings, of guidance or of a rival's forecasts, or grids."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tempcast.archive.workspace import Workspace, claim
from tempcast.core import clock
from tempcast.core.answers import Answers
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.rival import check_rival
from tempcast.core.site import Site, check_name
from tempcast.ingest import import_checks
from tempcast.ingest.catching_up import due_hours
from tempcast.ingest.import_advice import Advice, NoPlace
from tempcast.ingest.import_merging import merge
from tempcast.ingest.import_request import ImportRequest, import_command, name_of, naming
from tempcast.ingest.import_tables import Read, read_tables
from tempcast.results.imported import Imported
from tempcast.sources.grid import is_grid, read_grids
from tempcast.sources.table.guidance import GuidanceRows, read_guidance
from tempcast.sources.table.options import checked
from tempcast.sources.table.questions import Question
from tempcast.sources.table.readings import OWN_THERMOMETER, Readings, read_readings
from tempcast.sources.table.rival import RivalRows, read_rival
from tempcast.sources.table.series import Series, join
from tempcast.sources.table.understood import Understood
from tempcast.store import guidance, history, imports, layouts, recent_readings, rivals, sites
from tempcast.store.database import transaction

type _Tables = Sequence[Read[Readings]] | Sequence[Read[GuidanceRows]] | Sequence[Read[RivalRows]]

log = logging.getLogger(__name__)


def import_files(workspace: Workspace, request: ImportRequest) -> Imported:
    """Store all of the files or none. The site remembers the answers for later tables of the same layout."""
    request = replace(request, answers=checked(request.answers))
    name = workspace.site().name if request.site is None else request.site
    check_name(name, "site name")
    check_rival(request.rival, guidance=request.guidance)
    site = stored = sites.find(workspace.db, name)
    if request.latitude is not None or request.longitude is not None:
        site = workspace.site_at(name, request.latitude, request.longitude)  # refuse a wrong place before the long part
    job = _Import(workspace, request, name, stored, unit_typed="t2m" in request.answers.units)
    try:
        imported = job.run()
    except Question as question:

        def rehearse(answers: Answers) -> Imported:
            return replace(job, request=replace(request, answers=answers, dry_run=True)).run()

        def command(answers: Answers) -> str:
            return replace(request, answers=answers).command(workspace)

        raise Advice(rehearse, command, site.zone if site else "UTC").refusal(request.answers, question) from question
    if not request.watched:  # a watched file is read again and again, and says each thing only once
        for note in imported.notes:
            log.warning("%s", note)
    return imported


@dataclass(frozen=True)
class _Import:
    workspace: Workspace
    request: ImportRequest
    name: str
    stored: Site | None
    unit_typed: bool  # by the user, and not guessed for a rehearsal

    def run(self) -> Imported:
        files = self.request.files
        if not files:
            raise UsageError("Name a file to import, or - to read a pipe.")
        paths = [file for file in files if isinstance(file, Path)]
        for path in paths:
            if not path.is_file():
                raise TempcastError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
        grids = [path for path in paths if is_grid(path)]
        if grids and (self.request.guidance or self.request.rival):
            raise UsageError(f"{grids[0]} is a grid file, and --guidance and --rival take only tables.")
        if grids and len(grids) < len(files):
            raise TempcastError(f"{grids[0]} is a grid file and others are tables. Give each kind a --site of its own.")
        if self.request.rival:
            imported = self._rival(self.request.rival)
        else:
            imported = self._guidance() if self.request.guidance else self._grids(grids) if grids else self._readings()
        return replace(imported, dry_run=self.request.dry_run)

    def _readings(self) -> Imported:
        db = self.workspace.db
        tables = read_tables(self.workspace, self.request, self.stored, read_readings)
        contents = [table.contents for table in tables]
        with self._writing():
            site = claim(self._site(next((read.place for read in contents if read.place), None)), "table")
            site = sites.save(db, self._checked(site, tables))
            with imports.recording(db, site, self._files) as entry:
                recent = recent_readings.load(db, site)
                history.save(db, site, due_hours(db, site, recent))
                series = join(contents, recent)
                if self.request.from_line:  # the nearest reading of its first hour may lie above that line
                    series = replace(series, edges=np.append(series.edges, series.history.start))
                for table in tables if not self.unit_typed else ():
                    with naming(table.file):
                        import_checks.check_unit(db, site, table.contents, answered=bool(table.before.unit))
                self._remember(site, tables)
                imported = merge(db, site, series, contents, self._watched_file)
        notes = [*_notes(tables), *imported.notes]
        if series.disagreements:
            notes.append(f"The files disagree in {series.disagreements:,} hours. The later file won.")
        newest = max(int(read.seconds.max()) for read in contents)
        return replace(imported, tables=_understood(tables), notes=notes, newest=newest, undo=self._undo(site, entry))

    def _guidance(self) -> Imported:
        db = self.workspace.db
        tables = read_tables(self.workspace, self.request, self.stored, read_guidance)
        valid = np.concatenate([table.contents.guidance.valid for table in tables])
        with self._writing():
            site = sites.save(db, self._site(None))
            with imports.recording(db, site, self._files, guidance_hours=(valid.min(), valid.max())) as entry:
                self._remember(site, tables)
                added, notes = 0, _notes(tables)
                for offered in (table.contents.guidance for table in tables):
                    undone = imports.undone_guidance(db, site, self._watched_file or "", offered)
                    added += guidance.save(db, site, offered.where(~undone))
                    if undone.any():
                        notes.append(
                            f"{self._watched_file}: left out {undone.sum():,} rows whose import was undone. "
                            "To take them, import the file by hand."
                        )
        imported = Imported(site, valid, added, entry.guidance_replaced, guidance=True, undo=self._undo(site, entry))
        return replace(imported, tables=_understood(tables), notes=notes, overruled=entry.guidance_replaced)

    def _rival(self, name: str) -> Imported:
        db = self.workspace.db
        tables = read_tables(self.workspace, self.request, self.stored, read_rival)
        with self._writing():
            site = sites.save(db, self._site(None))
            rival = rivals.find_or_add(db, site, name)
            with imports.recording(db, site, self._files) as entry:
                self._remember(site, tables)
                added = sum(rivals.save(db, rival, table.contents.forecasts) for table in tables)
        valid = np.concatenate([table.contents.forecasts.valid for table in tables])
        imported = Imported(site, valid, added, rival=rival.name, undo=self._undo(site, entry))
        return replace(imported, tables=_understood(tables), notes=_notes(tables))

    def _grids(self, paths: Sequence[Path]) -> Imported:
        db, place = self.workspace.db, (self.request.latitude, self.request.longitude)
        if self.stored:
            claim(self.stored, "grid")
            place = self.stored.latitude, self.stored.longitude
        grid = read_grids(paths, *place)
        for note in grid.notes:
            log.info("%s", note)
        with self._writing():
            site = claim(self._site((grid.latitude, grid.longitude)), "grid")
            if not (site.origin and history.span(db, site)):
                site = replace(site, origin=grid.origin)
            elif len(grid.history.observed):
                import_checks.check_origin(site.origin, grid.origin)
            site = sites.save(db, site)
            with imports.recording(db, site, self._files) as entry:
                imported = merge(db, site, Series(grid.history, edges=np.empty(0, np.int64)), (), self._watched_file)
        return replace(imported, undo=self._undo(site, entry))

    @property
    def _files(self) -> list[str]:
        return [name_of(file.resolve() if isinstance(file, Path) else file) for file in self.request.files]

    @property
    def _watched_file(self) -> str | None:
        return self._files[0] if self.request.watched else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A dry run does all the work, so that its counts and its refusals are the real ones."""
        with transaction(self.workspace.db):
            yield
            if self.request.dry_run:
                self.workspace.db.rollback()

    def _site(self, place: tuple[float, float] | None) -> Site:
        """The stored site, or a new one at the typed place, else at the files' own."""
        typed = self.request.latitude, self.request.longitude
        if not (self.stored or place or None not in typed):
            raise NoPlace(f"Say where {self.name} is, with both --lat and --lon.")
        site = self.workspace.site_at(self.name, *(place if place and not self.stored and None in typed else typed))
        # A fixed offset or UTC is a logger's habit, while a place's name is the clock that its people live by.
        zone = str(clock.parse_zone(self.request.answers.tz or "UTC"))
        return replace(site, zone=zone) if not site.id and "/" in zone and not zone.startswith("Etc/") else site

    def _checked(self, site: Site, tables: Sequence[Read[Readings]]) -> Site:
        """The site with its origin, if all of these tables are from its own source, place and logger."""
        loggers = [layout.logger for layout in layouts.load(self.workspace.db, site).values()]
        for table in tables:
            read = table.contents
            with naming(table.file):
                import_checks.check_origin(site.origin, read.origin)
                site = replace(site, origin=site.origin or read.origin)
                if read.place:
                    import_checks.check_place(site, read.place, insisted=self.request.latitude is not None)
                if not self.request.new_logger:
                    import_checks.check_logger(site, loggers, read.logger)
                loggers.append(read.logger)
        return replace(site, origin=site.origin or OWN_THERMOMETER)

    def _remember(self, site: Site, tables: _Tables) -> None:
        for table in tables:
            if table.after != table.before:
                layouts.save(self.workspace.db, site, table.layout, table.after)

    def _undo(self, site: Site, entry: imports.Entry) -> str | None:
        if not entry.changed or self.request.dry_run:
            return None
        return import_command(self.workspace, "--undo", str(entry.number), "--site", site.name)


def _understood(tables: _Tables) -> list[tuple[str, Understood]]:
    return [(table.file, table.contents.understood) for table in tables]


def _notes(tables: _Tables) -> list[str]:
    notes = (f"{file}: {note}" for file, understood in _understood(tables) for note in understood.notes)
    return list(dict.fromkeys(notes))
