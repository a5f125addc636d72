import sys
from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli.options import LatOption, LonOption, SiteOption, pairs
from tempcast.cli.session import workspace
from tempcast.core.errors import UsageError
lazy from tempcast.core.answers import Answers
lazy from tempcast.ingest.import_request import ImportRequest
lazy from tempcast.ingest.importing import import_files
lazy from tempcast.ingest.undoing import undo_import
lazy from tempcast.reports.terminal.imported import describe_import, describe_undo
lazy from tempcast.sources.table.text import read_stream


def import_(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...|-", help="Tables, workbooks, GRIB or NetCDF; - reads a pipe.")
    ] = None,
    site: SiteOption = None,
    lat: LatOption = None,
    lon: LonOption = None,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The file's clock, such as Europe/Berlin, UTC or -05:00.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="t2m=HEADER", help="Which column holds what, by header or number.")
    ] = None,
    unit: Annotated[list[str] | None, typer.Option(metavar="t2m=degF", help="A unit that the file omits.")] = None,
    dates: Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read 03/09/22.")] = None,
    station: Annotated[str | None, typer.Option(metavar="NAME", help="Which of the file's stations.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet, or which file of a zip.")] = None,
    rain: Annotated[
        str | None, typer.Option(metavar="step|hour|total|rate", help="What the column of rain holds.")
    ] = None,
    new_logger: Annotated[bool, typer.Option("--new-logger", help="The site's logger has been replaced.")] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the newest import, that of FILE, or the one with that number.")
    ] = False,
    guidance: Annotated[bool, typer.Option("--guidance", help="The files hold weather models' forecasts.")] = False,
    rival: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files hold somebody's forecasts, to be scored.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what was understood, and store nothing.")] = False,
) -> None:
    """Add history, guidance or a rival's forecasts from files. The site remembers your answers."""
    files = files or []
    if undo:
        if files[1:] or dry_run:
            raise UsageError("--undo takes at most one file or number, and has no --dry-run.")
        which = next((int(file) if file.isdecimal() else Path(file) for file in files), None)
        with workspace() as opened:
            print(describe_undo(undo_import(opened, site, which)))
        return
    answers = Answers(tz, dates, station, pairs(column, "--column"), pairs(unit, "--unit"), sheet, rain)
    sources = [read_stream(sys.stdin.buffer) if file == "-" else Path(file) for file in files]
    request = ImportRequest(sources, site, lat, lon, guidance, answers, dry_run, new_logger, rival)
    with workspace() as opened:
        imported = import_files(opened, request)
    print(describe_import(imported))
