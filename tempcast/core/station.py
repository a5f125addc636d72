"""An airport that reports its weather."""

from dataclasses import dataclass

from tempcast.core import clock
from tempcast.core.clock import Hour
from tempcast.core.site import Site, distance_km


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
