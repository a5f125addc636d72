from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli.options import LatOption, LonOption, SiteOption, pairs
from tempcast.cli.session import workspace
lazy from tempcast.core.answers import Answers
lazy from tempcast.ingest.importing import ImportRequest, import_files
lazy from tempcast.reports.terminal.imported import describe_import


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, workbooks, GRIB or NetCDF.")],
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
    guidance: Annotated[bool, typer.Option("--guidance", help="The files hold weather models' forecasts.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what was understood, and store nothing.")] = False,
) -> None:
    """Add history or guidance from files. The site remembers your answers."""
    answers = Answers(tz, dates, station, pairs(column, "--column"), pairs(unit, "--unit"), sheet)
    with workspace() as opened:
        imported = import_files(opened, ImportRequest(files, site, lat, lon, guidance, answers, dry_run))
    print(describe_import(imported))
