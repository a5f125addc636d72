"""The source: the nearest airport with a usable record, or a chosen one."""

import logging
from collections.abc import Iterator
from dataclasses import astuple, replace
from datetime import UTC

from tempcast.core import clock
from tempcast.core.clock import DAY, YEAR
from tempcast.core.errors import TempcastError
from tempcast.core.site import Origin, Site
from tempcast.core.station import Station
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.coverage import Coverage
from tempcast.sources.history.iem import CREDIT, reports, stations
from tempcast.sources.http import Effort
from tempcast.sources.open_meteo.client import ground_height

_NEAR_KM = 50
FARTHEST_CHOSEN_KM = 150
_ODD_HEIGHT_M = 200  # worth over a degree
_MOST_TRIED = 5
_TRIAL = 30 * DAY
_USABLE_SHARE = 0.7  # of hours; an airport that closes at night misses the lows
_DAYS_AT_ONCE = 730
_EARLIEST = clock.parse_hour("1928-01-01", UTC)

log = logging.getLogger(__name__)


class Airport:
    terms = f"{CREDIT}."
    delayed = False

    def fetch(self, request: Request) -> Iterator[Chunk]:
        if not request.site.source:  # an earlier try that brought nothing ties the site to no station
            request = replace(request, memo={})
        coverage = Coverage.of(request, _EARLIEST)
        station = _kept(request) or _choose(request, coverage.period[1])
        ground = request.site.elevation
        if "station" not in request.memo:
            ground = ground_height(request) if ground is None else ground
            _introduce(station, _origin(station, request.site, ground))
        recorded = [span for span in spans.pieces(coverage.missing, _DAYS_AT_ONCE) if station.began_by(span[1])]
        for span in spans.announced(recorded, f"the reports of {station.id}"):
            history, readings = reports.download(request, station, span)
            coverage = coverage.with_history(history, shortest_hole=DAY)  # airports miss single reports all the time
            memo = {**coverage.memo, "station": astuple(station)}
            origin = _origin(station, request.site, ground)
            yield Chunk(history, origin=origin, elevation=ground, memo=memo, readings=readings)


def _kept(request: Request) -> Station | None:
    """A site stays with its first station."""
    if "station" not in request.memo:
        return None
    station, typed = Station(*request.memo["station"]), request.options.get("station")
    if typed and not station.is_called(typed):
        raise TempcastError(f"{request.site.name} takes its history from {station}. Give {typed} a new --site.")
    return station


def _choose(request: Request, end: clock.Hour) -> Station:
    site, listed = request.site, stations.every(request.settings, request.shared, Effort.given(request.patience))
    if typed := request.options.get("station"):
        station = stations.called(typed, listed)
        if station.distance_to(site) > FARTHEST_CHOSEN_KM:
            raise TempcastError(
                f"{station} is {station.distance_to(site):.0f} km from {site.name}, too far to stand for it. "
                f"To forecast for the airport itself, run `tempcast fetch --station {station.id}` without a place."
            )
        return station
    listed.sort(key=lambda station: station.distance_to(site))
    near = [station for station in listed if station.distance_to(site) <= _NEAR_KM]
    for station in sorted(near, key=lambda station: not station.began_by(end - YEAR))[:_MOST_TRIED]:
        share = len(reports.download(request, station, (end - _TRIAL + 1, end))[0].observed) / _TRIAL
        if share >= _USABLE_SHARE:
            return station
        log.info("Passing over %s, which reported only %.0f%% of its last month's hours.", station, 100 * share)
    raise TempcastError(
        f"No airport within {_NEAR_KM} km of {site.name} has a usable record; the nearest is {listed[0]}, "
        f"{listed[0].distance_to(site):.0f} km away. Choose one with --station ID, or use --source open-meteo."
    )


def _origin(station: Station, site: Site, ground: float | None) -> Origin:
    height = None if ground is None or station.elevation is None else round(station.elevation - ground)
    return Origin("thermometer", f"the airport {station}", CREDIT, round(station.distance_to(site), 1), height)


def _introduce(station: Station, origin: Origin) -> None:
    height = origin.height_difference_m
    above = "at an unknown height" if height is None else f"{abs(height):.0f} m {'lower' if height < 0 else 'higher'}"
    log.info("Using %s, %.0f km away and %s.", station, origin.distance_km, above)
    if abs(height or 0) > _ODD_HEIGHT_M:
        log.warning("If its listed height is right, %s runs warmer or colder than the site itself.", station.id)
