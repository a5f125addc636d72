"""The list of airport stations."""

import json
from typing import Any

from tempcast.core.errors import TempcastError
from tempcast.core.station import Station
from tempcast.plugin.source import Shared
from tempcast.settings import Settings
from tempcast.sources.history.iem import NAME
from tempcast.sources.http import Effort, Service


def every(settings: Settings, shared: Shared, effort: Effort) -> list[Station]:
    """The stations that are reporting."""
    service = Service(NAME, f"{settings.iem_url.rstrip('/')}/geojson/network.py", effort)
    return shared.stations(lambda: service.get({"network": "AZOS"}, parse))


def called(typed: str, stations: list[Station]) -> Station:
    for station in stations:
        if station.is_called(typed):
            return station
    raise TempcastError(
        f"No reporting airport has the code {typed!r}. Give an ICAO code such as EGLL or KORD, "
        "or use --source station alone for the nearest one."
    )


def parse(body: bytes) -> list[Station]:
    """Read either of the service's two shapes of list: GeoJSON or a table."""
    try:
        listing = json.loads(body)
        rows = listing["data"] if "data" in listing else map(_as_row, listing["features"])
        stations = [_station(row) for row in rows if row.get("online", True)]
    except ValueError, LookupError, TypeError, AttributeError:
        raise ValueError("a broken or cut-off reply") from None
    if not stations:
        raise ValueError("an empty list of stations")
    return stations


def _as_row(feature: dict[str, Any]) -> dict[str, Any]:
    longitude, latitude = feature["geometry"]["coordinates"][:2]
    about = feature["properties"]
    return {**about, "id": feature["id"], "name": about["sname"], "latitude": latitude, "longitude": longitude}


def _station(row: dict[str, Any]) -> Station:
    code, name = ("".join(filter(str.isprintable, str(row[key]))).strip() for key in ("id", "name"))
    elevation = None if row.get("elevation") is None else float(row["elevation"])
    place = float(row["latitude"]), float(row["longitude"]), elevation
    return Station(code, name, *place, row.get("country") or "", (row.get("archive_begin") or "")[:10])
