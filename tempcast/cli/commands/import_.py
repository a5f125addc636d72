from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli.options import LatOption, LonOption, SiteOption
from tempcast.cli.session import workspace


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    site: SiteOption = None,
    lat: LatOption = None,
    lon: LonOption = None,
    guidance: Annotated[bool, typer.Option("--guidance", help="The files hold weather models' forecasts.")] = False,
) -> None:
    """Add history or guidance from files."""
    from tempcast.workflows.importing import import_files

    with workspace() as opened:
        imported = import_files(opened, files, site, latitude=lat, longitude=lon, guidance=guidance)
    print(f"{imported.site.name}: {imported.added} added, {imported.replaced} replaced.")
