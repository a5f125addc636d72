"""How fresh a site's data, models and forecast are."""

from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.situation import Situation


@dataclass(frozen=True)
class Freshness:
    situation: Situation
    last_reading: Hour | None
    guidance_to: Hour | None
    trained_to: Hour | None  # of the model that has seen the least
    stale: list[str]  # of readings, guidance, models and forecast
