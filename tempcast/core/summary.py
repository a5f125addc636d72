"""What a person is told with a single forecast, beyond its hourly curve. It is stored with the forecast."""

from dataclasses import dataclass, field

from tempcast.core.clock import HOUR, Hour, Instant
from tempcast.core.forecast import Forecasts
from tempcast.core.site import Site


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
    d2m: float | None = None
    others: tuple[Odds, ...] = ()


@dataclass(frozen=True)
class DegreeDays:
    """Expected °C·days over one calendar day on the site's clock."""

    date: str
    heating: float
    cooling: float
    growing: float


@dataclass(frozen=True)
class Summary:
    peaks: tuple[Peak, ...] = ()
    degree_days: tuple[DegreeDays, ...] = ()
    notes: tuple[str, ...] = ()  # what the forecast was made from, and what was missing
    held_out_rmse: float | None = None  # of the model version, on this site's calibration blocks
    explanation: dict[str, list[float]] = field(default_factory=dict)  # the model's named arrays, flattened


@dataclass(frozen=True)
class Issued:
    """A single forecast with its summary."""

    site: Site
    forecast: Forecasts
    summary: Summary

    @property
    def made_at(self) -> Instant:
        """For a hindcast, the past hour that it was made for."""
        return int(self.forecast.made_at[0] if self.forecast.run.kind == "live" else self.forecast.issued[0] * HOUR)
