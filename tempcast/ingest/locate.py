"""The site that a fetch is about: by name, coordinates, place, airport or sensor."""

import logging
import re

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import UsageError
from tempcast.core.site import LONGEST_NAME, Site, wrap_longitude
from tempcast.core.station import Station
from tempcast.ingest.parts import HISTORY
from tempcast.plugin.source import ServiceError
from tempcast.sources.http import Effort
from tempcast.store import fetching, sites
lazy from tempcast.sources.history.home_assistant import entities
lazy from tempcast.sources.history.home_assistant.client import HomeAssistant
lazy from tempcast.sources.history.iem import stations
lazy from tempcast.sources.history.iem.airport import FARTHEST_CHOSEN_KM
lazy from tempcast.sources.open_meteo import places

HOME_ASSISTANT = "home-assistant"

_CLOSE_STATION_KM = 25
_OTHER_PLACES_SHOWN = 3

log = logging.getLogger(__name__)


def locate(
    workspace: Workspace,
    name: str | None,
    latitude: float | None,
    longitude: float | None,
    place: str | None,
    station: str | None,
) -> Site:
    """A stored site, or a new one that is not stored yet."""
    if (latitude is None) != (longitude is None):
        raise UsageError("Give both --lat and --lon.")
    if latitude is not None and longitude is not None:
        if place is not None:
            raise UsageError("Give either --place or --lat and --lon.")
        fallback = _name_after(Site("new", latitude, wrap_longitude(longitude)))
    elif place is not None:
        match = _look_up(workspace, place)
        latitude, longitude = match.latitude, match.longitude
        fallback = "-".join(re.findall(r"[^\W_]+", match.name))[:LONGEST_NAME]
    elif station is not None and not (name and sites.find(workspace.db, name)):
        airport = stations.called(station, _stations(workspace, Effort.given(60)))
        if name is None and (meant := _only_site_near(workspace, airport)):
            return meant
        latitude, longitude, fallback = airport.latitude, airport.longitude, airport.id
    else:
        return workspace.site(name)
    return workspace.site_at(fallback if name is None else name, latitude, longitude)


def locate_sensor(workspace: Workspace, name: str | None, typed: str | None) -> Site:
    """The named site, the one that reads this sensor, or the only one if it is free. Else a new one at the home."""
    every, entity = sites.every(workspace.db), entities.parse(typed)[0] if typed is not None else None
    if name is not None and (site := sites.find(workspace.db, name)):
        return site
    if name is None:
        for site in every:
            reads_it = entity in fetching.cursor(workspace.db, site.id, HISTORY).get("entities", [])
            if reads_it or (len(every) == 1 and (not site.source or entity is None)):
                return site
        words = [word for word in re.findall(r"[^\W_]+", entity or "")[1:] if word not in ("temperature", "temp")]
        name = "-".join(words)[:LONGEST_NAME] or "home"
    return workspace.site_at(name, *HomeAssistant.of(workspace.settings, patience=60).home())


def mention_station(workspace: Workspace, site: Site) -> None:
    """A courtesy, so it gets one short try and its failure is silent."""
    try:
        nearest = min(_stations(workspace, Effort(1, 4)), key=lambda station: station.distance_to(site))
    except ServiceError:
        return
    if (distance := nearest.distance_to(site)) <= _CLOSE_STATION_KM:
        log.info(
            "The airport %s is %.0f km away. To forecast for its thermometer too: tempcast fetch --station %s",
            *(nearest, distance, nearest.id),
        )


def _name_after(site: Site) -> str:
    """Such as 38N-114.5E."""
    degrees = ((site.latitude, "NS"), (site.longitude, "EW"))
    return "-".join(f"{abs(round(value, 4)):.7g}{sides[round(value, 4) < 0]}" for value, sides in degrees)


def _look_up(workspace: Workspace, typed: str) -> places.Place:
    match, *others = places.look_up(typed, workspace.settings)
    log.info("Found %s. Place names are from GeoNames.", match)
    if others:
        shown = "; ".join(map(str, others[:_OTHER_PLACES_SHOWN]))
        log.info("For another, add its region or country after a comma. There is also: %s.", shown)
    return match


def _only_site_near(workspace: Workspace, airport: Station) -> Site | None:
    """The store's only site, if it could take its history from this airport."""
    match sites.every(workspace.db):
        case [site] if site.source in (None, "station") and airport.distance_to(site) <= FARTHEST_CHOSEN_KM:
            return site
    return None


def _stations(workspace: Workspace, effort: Effort) -> list[Station]:
    return stations.every(workspace.settings, fetching.SharedInStore(workspace.db), effort)
