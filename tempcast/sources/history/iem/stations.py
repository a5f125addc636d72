"""The list of airport stations."""

import json
from dataclasses import astuple, dataclass
from typing import Any

from tempcast.core import clock
from tempcast.core.clock import DAY, Hour
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site, distance_km
from tempcast.plugin.source import SharedMemos
from tempcast.settings import Settings
from tempcast.sources.history.iem import NAME
from tempcast.sources.http import Effort, Service

_KEPT_FOR = 30 * DAY


@dataclass(frozen=True)
class Station:
    id: str
    name: str
    latitude: float
    longitude: float
    elevation: float | None
    country: str
    since: str  # the day that its record begins, or empty

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"

    def distance_to(self, site: Site) -> float:
        return distance_km(self.latitude, self.longitude, site.latitude, site.longitude)

    def began_by(self, hour: Hour) -> bool:
        return self.since <= clock.iso(hour)

    def is_called(self, typed: str) -> bool:
        """US airports are listed without the K of their ICAO code."""
        return typed.strip().upper() in (self.id, f"K{self.id}" if self.country == "US" else self.id)


def every(settings: Settings, shared: SharedMemos, effort: Effort) -> list[Station]:
    """The stations that are reporting. The list is large, so the store keeps it for a month."""
    with shared("stations") as memo:
        if clock.current_hour() - memo.get("listed", 0) < _KEPT_FOR:
            return [Station(*row) for row in memo["rows"]]
    service = Service(NAME, f"{settings.iem_url.rstrip('/')}/geojson/network.py", effort)
    stations = service.get({"network": "AZOS"}, parse)
    with shared("stations") as memo:
        memo.update(listed=clock.current_hour(), rows=[astuple(station) for station in stations])
    return stations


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
