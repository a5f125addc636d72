"""What a person is told with a single forecast, beyond its hourly curve. It is stored with the forecast."""

from dataclasses import dataclass, field
from enum import StrEnum

from tempcast.core.arrays import Floats
from tempcast.core.clock import HOUR, Hour, Instant
from tempcast.core.forecast import Forecasts
from tempcast.core.site import Site

_CALM, _WINDY = 2.2, 4.5  # m/s: 5 and 10 mph


class Basis(StrEnum):
    """What the dew point and the wet bulb rest on."""

    CORRECTED = "corrected"  # the guidance, corrected by the site's humidity readings
    UNCORRECTED = "uncorrected"  # the guidance alone
    UNGUIDED = "unguided"  # the readings alone


@dataclass(frozen=True)
class Odds:
    """Of passing one more threshold."""

    threshold: float
    chance: float
    onset: Hour | None
    hours_beyond: float


@dataclass(frozen=True)
class Peak:
    """A coming high or low, in °C. The first may be what is left of a day or night that has begun."""

    kind: str
    start: Hour
    end: Hour
    whole: bool
    t2m: float
    q10: float
    q90: float
    hour: Hour
    threshold: float
    chance: float
    onset: Hour | None  # the first hour by which the chance reaches the site's alert chance
    hours_beyond: float
    wind: float | None = None  # m/s at `hour`, from the guidance
    d2m: float | None = None  # at `hour`
    others: tuple[Odds, ...] = ()
    # The rest is for lows only.
    mean_wind: float | None = None  # m/s over the colder half of the night
    wet_bulb: float | None = None  # its low
    wet_bulb_chance: float | None = None
    wet_bulb_onset: Hour | None = None
    safe_from: Hour | None = None  # see Ensemble.safe_from; None if it is not safe by `safe_sought_until`
    wet_bulb_safe_from: Hour | None = None
    safe_sought_until: Hour | None = None

    @property
    def windiness(self) -> str | None:
        if self.mean_wind is None:
            return None
        return "calm" if self.mean_wind < _CALM else "breezy" if self.mean_wind < _WINDY else "windy"


DEGREE_DAYS = ("heating", "cooling", "growing")


@dataclass(frozen=True)
class DegreeDays:
    """Expected °C·days over one calendar day on the site's clock, each with its 80% range."""

    date: str
    heating: float
    cooling: float
    growing: float
    # Forecasts stored by version 0.1 have no ranges.
    heating_q10: float | None = None
    heating_q90: float | None = None
    cooling_q10: float | None = None
    cooling_q90: float | None = None
    growing_q10: float | None = None
    growing_q90: float | None = None


@dataclass(frozen=True)
class Summary:
    peaks: tuple[Peak, ...] = ()
    degree_days: tuple[DegreeDays, ...] = ()
    notes: tuple[str, ...] = ()  # what the forecast was made from, and what was missing
    held_out_rmse: float | None = None  # of the model version, on this site's calibration blocks
    explanation: dict[str, list[float]] = field(default_factory=dict)  # the model's named arrays, flattened
    humidity: Basis | None = None  # None where there is no dew point


@dataclass(frozen=True)
class Issued:
    """A single forecast with its summary."""

    site: Site
    forecast: Forecasts
    summary: Summary
    members: Floats | None = None  # (members, leads) the ensemble of a forecast that has just been made

    @property
    def made_at(self) -> Instant:
        """For a hindcast, the past hour that it was made for."""
        return int(self.forecast.made_at[0] if self.forecast.run.kind == "live" else self.forecast.issued[0] * HOUR)
