"""Looking up a place by name. The names are GeoNames'."""

from pydantic import BaseModel, ValidationError

from tempcast.core.errors import TempcastError, UsageError
from tempcast.settings import Settings
from tempcast.sources.http import Effort
from tempcast.sources.open_meteo.client import OpenMeteo

_MOST_MATCHES = 100
_LONGEST_NAME = 200


class Place(BaseModel, frozen=True):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    admin2: str = ""
    country: str = ""
    country_code: str = ""

    def __str__(self) -> str:
        names = ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))
        return f"{''.join(filter(str.isprintable, names))} ({self.latitude:g}, {self.longitude:g})"

    def is_in(self, region: str) -> bool:
        regions = (self.admin1, self.admin2, self.country, self.country_code)
        return region.casefold() in map(str.casefold, regions)


class _Matches(BaseModel):
    results: list[Place] = []


def parse(body: bytes) -> list[Place]:
    try:
        return _Matches.model_validate_json(body).results
    except ValidationError:
        raise ValueError("a broken or cut-off reply") from None


def look_up(typed: str, settings: Settings) -> list[Place]:
    """The places called "Name" or "Name, region, country", likeliest first. There is at least one."""
    name, *regions = (part.strip() for part in typed.split(","))
    if not 2 <= len(name) <= _LONGEST_NAME:
        raise UsageError(f"A place's name has 2 to {_LONGEST_NAME} letters, as in --place 'Hollywood, California'.")
    service = OpenMeteo("Open-Meteo's place search", settings.geocoding_url, Effort(3, 20))
    found = service.get({"name": name, "count": _MOST_MATCHES}, parse)
    if matches := [place for place in found if all(map(place.is_in, filter(None, regions)))]:
        return matches
    known = f" There is: {'; '.join(map(str, found[:5]))}." if found else ""
    raise TempcastError(f"Found no place called {typed!r}.{known} Check the spelling, or give --lat and --lon.")
