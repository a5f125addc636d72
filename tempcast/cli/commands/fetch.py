from enum import StrEnum
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import (
    AllSitesOption,
    Format,
    FormatOption,
    FromOption,
    LatOption,
    LonOption,
    SiteOption,
    ToOption,
)
from tempcast.core.errors import TempcastError
lazy from tempcast.cli.output import write_data
lazy from tempcast.ingest import fetch as workflow
lazy from tempcast.reports.terminal.fetched import describe


class CdsDataset(StrEnum):
    timeseries = "timeseries"
    gridded = "gridded"


def fetch(
    site: SiteOption = None,
    lat: LatOption = None,
    lon: LonOption = None,
    place: Annotated[str | None, typer.Option(metavar="NAME", help="A town, such as 'Paris, Texas'.")] = None,
    all_sites: AllSitesOption = False,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="open-meteo (the default), station, cds or home-assistant."),
    ] = None,
    station: Annotated[str | None, typer.Option(metavar="ID", help="An airport's ICAO code, such as EGLL.")] = None,
    cds_dataset: Annotated[CdsDataset | None, typer.Option(help="For --source cds. [default: timeseries]")] = None,
    entity: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A Home Assistant thermometer, such as sensor.orchard_temperature."),
    ] = None,
    refetch: Annotated[bool, typer.Option("--refetch", help="Ask again for what is already stored.")] = False,
    start: FromOption = None,
    end: ToOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Download a site's history and guidance, or what is new."""
    with session.workspace() as workspace:
        outcome = workflow.fetch(
            workspace,
            site,
            latitude=lat,
            longitude=lon,
            place=place,
            all_sites=all_sites,
            source=source,
            station=station,
            cds_dataset=cds_dataset and cds_dataset.value,
            entity=entity,
            refetch=refetch,
            start=start,
            end=end,
        )
    if format is Format.table:
        for fetched in outcome.fetched:
            print(describe(fetched))
    else:
        write_data(workflow.frame(outcome), format)
    if outcome.failed:
        total = len(outcome.failed) + len(outcome.fetched)
        raise TempcastError(f"{len(outcome.failed)} of {total} sites are incomplete. Fetch again later to carry on.")
