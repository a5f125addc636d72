"""Looking up a place by name. The names are GeoNames'."""

import logging

from pydantic import BaseModel, ValidationError

from tempcast.core.errors import TempcastError, UsageError
from tempcast.settings import Settings
from tempcast.sources.http import Effort
from tempcast.sources.open_meteo.client import OpenMeteo, customer_url

_MOST_MATCHES = 100
_LONGEST_NAME = 200
_MOST_REGIONS = 3

# This service takes a key only in the URL, and httpx logs every URL.
logging.getLogger("httpx").addFilter(lambda record: "apikey=" not in record.getMessage())


class Place(BaseModel, frozen=True):
    name: str
    latitude: float = 0  # the service leaves out a field that is zero
    longitude: float = 0
    admin1: str = ""
    admin2: str = ""
    country: str = ""
    country_code: str = ""

    def __str__(self) -> str:
        return f"{self.full_name} ({self.latitude:g}, {self.longitude:g})"

    @property
    def full_name(self) -> str:
        names = ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))
        return "".join(filter(str.isprintable, names))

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
    regions = list(filter(None, regions))
    if len(name) < 2 or len(typed) > _LONGEST_NAME or len(regions) > _MOST_REGIONS:
        raise UsageError(
            f"A place's name has 2 to {_LONGEST_NAME} letters, with at most {_MOST_REGIONS} regions after it, "
            "as in --place 'Hollywood, California'."
        )
    # The service knows abbreviations, and finds places too small for a search by name alone. It takes one region.
    inside = {region: _search(f"{name}, {region}", settings) for region in regions}
    found = list(dict.fromkeys([*(place for places in inside.values() for place in places), *_search(name, settings)]))
    matches = [place for place in found if all(place in inside[region] or place.is_in(region) for region in regions)]
    if not matches:
        known = f" There is: {'; '.join(map(str, found[:5]))}." if found else ""
        raise TempcastError(f"Found no place called {typed!r}.{known} Check the spelling, or give --lat and --lon.")
    if regions:
        matches = [place for place in matches if place.name.casefold() == name.casefold()] or matches
        _require_one_country(typed, matches)
    return matches


def _require_one_country(typed: str, matches: list[Place]) -> None:
    """CA is both California and Canada."""
    likeliest = {place.country_code: place for place in reversed(matches)}
    if len(likeliest) > 1:
        choices = " or ".join(f'--place "{place.full_name}"' for place in matches if place in likeliest.values())
        raise UsageError(f"{typed!r} fits places in {len(likeliest)} countries. Choose one: {choices}.")


def _search(text: str, settings: Settings) -> list[Place]:
    key = settings.open_meteo_key.get_secret_value().strip() if settings.open_meteo_key else ""
    url = customer_url(settings.geocoding_url) if key else settings.geocoding_url
    query = {"name": text, "count": _MOST_MATCHES, **({"apikey": key} if key else {})}
    return OpenMeteo("Open-Meteo's place search", url, Effort(3, 20), key).get(query, parse)
