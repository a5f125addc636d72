"""Which cells of a grid are near a site, and which of them to use."""

import math
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import distance_km, wrap_longitude

REACH_KM = 30
REACH_DEGREES = REACH_KM / 111  # of latitude
MOST_CELLS = 30_000_000  # global ERA5-Land has 6.5 million

_MOST_CANDIDATES = 64


@dataclass(frozen=True)
class Point:
    latitude: float
    longitude: float

    def __str__(self) -> str:
        north, east = "NS"[self.latitude < 0], "EW"[self.longitude < 0]
        return f"{abs(self.latitude):g}{north} {abs(self.longitude):g}{east}"

    def km_to(self, other: Point) -> float:
        return distance_km(self.latitude, self.longitude, other.latitude, other.longitude)


@dataclass(frozen=True)
class Nearby:
    """The cells within reach of a site, nearest first."""

    positions: Ints  # in the flattened grid
    points: tuple[Point, ...]

    def nearest_valid(self, values: Floats) -> tuple[Point, Floats]:
        """The nearest cell with a real share of these (times, cells) values, and its column. Sea cells are NaN."""
        counts = np.isfinite(values).sum(axis=0)
        cell = int(np.argmax(2 * counts >= counts.max()))
        return self.points[cell], values[:, cell].astype(np.float64)


def check_grid_size(name: str, cells: int) -> None:
    if not 0 < cells <= MOST_CELLS:
        raise TempcastError(f"{name} has {cells:,} cells, and the limit is 1 to {MOST_CELLS:,}. Cut out your region.")


def find_nearby(name: str, latitudes: Floats, longitudes: Floats, site: Point | None) -> Nearby:
    """The cells near the site, from the coordinates of every cell. Without a site, the file's only cell."""

    def point(position: int) -> Point:
        return _cell(latitudes.flat[position], longitudes.flat[position])

    if site is None and latitudes.size > 1:
        raise UsageError(
            f"{name} covers {_extent(latitudes, longitudes)}. Say where the site is, with --lat and --lon."
        )
    centre = site or point(0)
    band = np.flatnonzero(
        (latitudes >= centre.latitude - REACH_DEGREES) & (latitudes <= centre.latitude + REACH_DEGREES)
    )
    east = (longitudes.flat[band] - centre.longitude + 180) % 360 - 180
    apart = np.hypot(latitudes.flat[band] - centre.latitude, east * math.cos(math.radians(centre.latitude)))
    closest = band[np.argsort(apart, kind="stable")[:_MOST_CANDIDATES]]
    positions = [position for position in closest if centre.km_to(point(position)) <= REACH_KM]
    if not positions:
        raise TempcastError(
            f"{name} has no cell within {REACH_KM} km of {centre}: it covers {_extent(latitudes, longitudes)}. "
            "Check --lat and --lon, or download an area around the site."
        )
    return Nearby(np.array(positions), tuple(map(point, positions)))


def _cell(latitude: SupportsFloat, longitude: SupportsFloat) -> Point:
    """Without the float noise that files carry, and without a negative zero."""
    return Point(round(float(latitude), 4) + 0.0, wrap_longitude(round(float(longitude), 4)) + 0.0)


def _extent(latitudes: Floats, longitudes: Floats) -> str:
    first, last = (_cell(end(latitudes), end(longitudes)) for end in (np.nanmin, np.nanmax))
    return f"only {first}" if first == last else f"{first} to {last}"
