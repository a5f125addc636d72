"""A place that is forecast, with its source of truth and its thresholds."""

import math
from dataclasses import dataclass, field, fields
from datetime import tzinfo
from typing import Literal

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, Hour, parse_zone
from tempcast.core.crops import STAGES, Stage
from tempcast.core.errors import UsageError
from tempcast.core.forecast import DEFAULT_HOURS
from tempcast.core.periods import Period

LONGEST_NAME = 64


@dataclass(frozen=True)
class Origin:
    """What a site's history was measured by. Every report shows it."""

    kind: Literal["thermometer", "reanalysis"]
    description: str
    credit: str = ""
    distance_km: float | None = None
    height_difference_m: float | None = None  # the cell or station minus the site


@dataclass(frozen=True)
class Thresholds:
    """Temperatures in °C."""

    frost: float = 0.0
    heat: float = 30.0
    alert_chance: float = 0.3
    heating_base: float = 18.0
    cooling_base: float = 18.0
    growing_base: float = 10.0

    def of(self, period: Period) -> float:
        return self.frost if period.event == "frost" else self.heat

    def is_alarming(self, chance: float) -> bool:
        return chance >= self.alert_chance

    def degree_days(self, t2m: Floats) -> Floats:
        """What an hour at `t2m` adds to the heating, cooling and growing degree days, on a new first axis."""
        excesses = self.heating_base - t2m, t2m - self.cooling_base, t2m - self.growing_base
        return np.asarray(np.maximum(excesses, 0) / DAY)


THRESHOLDS = tuple(each.name for each in fields(Thresholds))


@dataclass(frozen=True)
class Site:
    name: str
    latitude: float
    longitude: float
    zone: str = "UTC"
    elevation: float | None = None
    source: str | None = None  # a source plugin's name, "table" or "grid"; None until history arrives
    origin: Origin | None = None
    thresholds: Thresholds = field(default_factory=Thresholds)
    models: tuple[str, ...] = ()  # what `daily` runs; empty means its default choice
    watched: tuple[str, ...] = ()  # absolute file patterns that `daily` imports
    watched_guidance: tuple[str, ...] = ()
    excluded: tuple[tuple[Hour, Hour], ...] = ()  # inclusive periods whose readings are not trusted
    horizon: int = DEFAULT_HOURS  # hours: how far ahead it is forecast
    muted: tuple[str, ...] = ()  # of frost and heat, those that are turned off
    crop: str | None = None  # with its stage, as core.crops names them
    stage: str | None = None
    id: int = 0  # 0 until stored

    def __post_init__(self) -> None:
        check_name(self.name, "site name")
        if not -90 <= self.latitude <= 90:
            raise UsageError(f"Latitude {self.latitude:g} is outside -90 to 90. Are --lat and --lon swapped?")
        if not -180 <= self.longitude <= 180:
            raise UsageError(f"Longitude {self.longitude:g} is outside -180 to 180.")

    @property
    def clock(self) -> tzinfo:
        return parse_zone(self.zone)

    @property
    def buds(self) -> Stage | None:
        return STAGES[self.crop][self.stage] if self.crop and self.stage else None

    @property
    def frost_thresholds(self) -> list[float]:
        """The one that alerts go by, and then the crop's critical temperatures."""
        critical = (self.buds.kill_10, self.buds.kill_90) if self.buds else ()
        return list(dict.fromkeys([self.thresholds.frost, *critical]))

    @property
    def has_thermometer(self) -> bool:
        return not (self.origin and self.origin.kind == "reanalysis")

    @property
    def solar_offset(self) -> int:
        """Hours that solar time is ahead of UTC."""
        return round(self.longitude / 15)


def check_name(name: str, what: str) -> None:
    """Names appear in file names, spreadsheets and shell lines, so they hold nothing that those would act on."""
    plain = all(character.isalnum() or character in " ._,-" for character in name)
    if not (plain and name[:1].isalnum() and len(name) <= LONGEST_NAME and name[-1] not in " ."):
        raise UsageError(
            f"{name!r} cannot be a {what}. Start with a letter or digit and use at most {LONGEST_NAME} "
            "letters, digits, spaces and . _ , - (ending in neither a space nor a dot)."
        )


def wrap_longitude(longitude: float) -> float:
    """Bring a longitude given as 0 to 360 into -180 to 180."""
    return round(longitude - 360, 6) if 180 < longitude <= 360 else longitude


def distance_km(latitude: float, longitude: float, other_latitude: float, other_longitude: float) -> float:
    """The great-circle distance, by the haversine formula."""
    north, east = math.radians(other_latitude - latitude), math.radians(other_longitude - longitude)
    narrowing = math.cos(math.radians(latitude)) * math.cos(math.radians(other_latitude))
    return 2 * 6371 * math.asin(min(1, math.sqrt(math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2)))
