"""How fresh a site's data, models and forecast are."""

from dataclasses import dataclass

from tempcast.core.clock import Hour, Instant
from tempcast.core.site import Site


@dataclass(frozen=True)
class Freshness:
    site: Site
    last_reading: Hour | None
    guidance_to: Hour | None
    trained_to: Hour | None  # of the model that has seen the least
    forecast_at: Instant | None
    stale: list[str]  # of readings, guidance, models and forecast
