"""What to ask the Climate Data Store for, from each of its two ERA5-Land datasets."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from tempcast.core import clock
from tempcast.core.clock import DAY
from tempcast.sources import spans
from tempcast.sources.grid.cells import REACH_DEGREES, Point
from tempcast.sources.spans import Span

TIME_SERIES, GRIDDED = "timeseries", "gridded"

_VARIABLES = [
    "2m_temperature",
    "2m_dewpoint_temperature",
    "surface_pressure",
    "10m_u_component_of_wind",
    "10m_v_component_of_wind",
    "total_precipitation",
]
_CELLS_PER_DEGREE = 10


@dataclass(frozen=True)
class Order:
    dataset: str
    inputs: dict[str, Any]


def time_series(point: Point, span: Span) -> Order:
    inputs = {
        "variable": _VARIABLES,
        "location": {"latitude": point.latitude, "longitude": point.longitude},
        "date": ["/".join(map(spans.day, span))],
        "data_format": "netcdf",
    }
    return Order("reanalysis-era5-land-timeseries", inputs)


def gridded(point: Point, span: Span) -> Order:
    """The cells around a point, for the days of a span that lies within one month."""
    first, last = map(clock.to_datetime, span)
    inputs = {
        "variable": _VARIABLES,
        "year": f"{first:%Y}",
        "month": f"{first:%m}",
        "day": [f"{day:02d}" for day in range(first.day, last.day + 1)],
        "time": [f"{hour:02d}:00" for hour in range(DAY)],
        "area": _box(point),
        "data_format": "grib",
        "download_format": "unarchived",
    }
    return Order("reanalysis-era5-land", inputs)


def land_mask(point: Point) -> Order:
    """One field around a point. Any hour will do, since the same cells are empty in all."""
    order = gridded(point, (spans.DEFAULT_START, spans.DEFAULT_START))
    return Order(order.dataset, order.inputs | {"variable": _VARIABLES[:1], "time": ["12:00"]})


def by_month(span: Span) -> list[Span]:
    """Oldest first, since each month's rain starts from the last total of the one before."""
    months, (start, end) = [], span
    while start <= end:
        later = clock.to_datetime(start).replace(day=1, hour=0) + timedelta(days=32)
        following = int(later.replace(day=1).timestamp()) // clock.HOUR
        months.append((start, min(end, following - 1)))
        start = following
    return months


def _box(point: Point) -> list[float]:
    """North, west, south and east. Edges off the grid would shift the grid."""
    wide = min(3, REACH_DEGREES / math.cos(math.radians(point.latitude)))
    north, east = min(90, point.latitude + REACH_DEGREES), min(180, point.longitude + wide)
    south, west = max(-90, point.latitude - REACH_DEGREES), max(-180, point.longitude - wide)
    edges = ((math.ceil, north), (math.floor, west), (math.floor, south), (math.ceil, east))
    return [outward(edge * _CELLS_PER_DEGREE) / _CELLS_PER_DEGREE for outward, edge in edges]
