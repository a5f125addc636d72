"""Reading the tables of an import with the help of what the site remembers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tempcast.archive.workspace import Workspace
from tempcast.core.answers import Answers, Layout
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.ingest.import_request import ImportRequest, name_of, naming
from tempcast.sources.table.guidance import GuidanceRows
from tempcast.sources.table.layout import Table
from tempcast.sources.table.opening import open_tables, under_known_header
from tempcast.sources.table.readings import Readings
from tempcast.sources.table.rival import RivalRows
from tempcast.store import history, layouts

_LONGEST_HEAD = 20_000  # characters that are worth remembering


@dataclass(frozen=True)
class Read[Contents: (Readings, GuidanceRows, RivalRows)]:
    file: str
    contents: Contents
    layout: str
    before: Layout  # what the site knew of this layout
    after: Layout


def read_tables[Contents: (Readings, GuidanceRows, RivalRows)](
    workspace: Workspace, request: ImportRequest, site: Site | None, read: Callable[[Table, Answers, Answers], Contents]
) -> list[Read[Contents]]:
    known: dict[str, Layout] = layouts.load(workspace.db, site) if site else {}
    typed = request.answers
    sheets = [answers.sheet for answers in (typed, *(layout.answers for layout in known.values())) if answers.sheet]
    tables: list[Read[Contents]] = []
    for file in track(request.files, "Reading tables"):
        with naming(name_of(file)):
            hints = Answers()
            for whole in open_tables(file, sheets, request.after):
                table = whole.from_line(request.from_line)
                if request.from_line and table.body_start >= table.body_end:
                    continue
                if site and not (table.names or table.layout in known or typed.columns or typed.units):
                    table = under_known_header(table, [layout.head for layout in known.values() if layout.head])
                    hints = _usual_unit(workspace, site, known) if table.layout not in known else hints
                # Two rivals may share a header, but not a clock or a unit.
                layout = f"{request.rival.lower()}: {table.layout}" if request.rival else table.layout
                before = known.get(layout, Layout())
                contents = read(table, typed, hints | before.answers)
                known[layout] = _learn(before, table, contents)
                tables.append(Read(name_of(file), contents, layout, before, known[layout]))
                hints = Answers(dates=contents.answers.dates)  # for the next table of the same file
    return tables


def _usual_unit(workspace: Workspace, site: Site, known: dict[str, Layout]) -> Answers:
    """For a bare time and number: the unit of the site's tables, or else the one that the user types in."""
    units = {layout.unit for layout in known.values() if layout.unit}
    if not units and history.span(workspace.db, site):
        units = {f"deg{workspace.settings.unit}"}
    return Answers(units={"t2m": units.pop()} if len(units) == 1 else {})


def _learn(before: Layout, table: Table, contents: Readings | GuidanceRows | RivalRows) -> Layout:
    after = replace(before, answers=replace(contents.answers, sheet=table.sheet))
    if not isinstance(contents, Readings):
        return after
    return replace(
        after,
        head=table.head if table.names and len(table.head) <= _LONGEST_HEAD else before.head,
        unit=contents.unit.spelling if contents.unit else None,
        logger=contents.logger if str(contents.logger) else before.logger,
    )
