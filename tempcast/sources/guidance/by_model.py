"""What Open-Meteo's current and past forecasts share: their fields, and going on when one weather model fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.guidance import Guidance
from tempcast.plugin.source import Request, ServiceError, Unavailable
from tempcast.sources.open_meteo import weather_models
from tempcast.sources.open_meteo.reply import NotCovered, Reply
from tempcast.sources.open_meteo.weather_models import WeatherModel

VARIABLES = ("temperature_2m", "dew_point_2m", "wind_speed_10m", "cloud_cover", "wind_direction_10m")  # as FIELDS

log = logging.getLogger(__name__)


class Failures(dict[WeatherModel, ServiceError]):
    """The weather models that failed in one download."""

    @contextmanager
    def noting(self, model: WeatherModel) -> Iterator[None]:
        try:
            yield
        except Unavailable:
            raise
        except ServiceError as error:
            self[model] = error

    def report(self, request: Request) -> None:
        """One model's failure is a warning. That of all, or by default of all the global ones, is an error."""
        by_default = request.settings.guidance_models is None
        needed = weather_models.GLOBAL if by_default else weather_models.chosen(request.site, request.settings)
        if self and self.keys() >= set(needed):
            raise next(iter(self.values()))
        for model, error in self.items():
            if not self.is_outside(request, model):
                log.warning("Going on without the weather model %s at %s. %s", model.name, request.site.name, error)

    def is_outside(self, request: Request, model: WeatherModel) -> bool:
        """Whether a regional model that tempcast chose turned out not to reach the site, which is no fault."""
        by_default = request.settings.guidance_models is None
        return by_default and model.area is not None and isinstance(self.get(model), NotCovered)


def fields(reply: Reply, suffix: str) -> Floats:
    return np.column_stack([reply[name + suffix] for name in VARIABLES])


def as_guidance(model: WeatherModel, known_at: Ints, valid: Ints, values: Floats) -> Guidance:
    rows = Guidance((model.name,), np.zeros(len(valid), np.int64), known_at, valid, values)
    return rows.where(np.isfinite(values[:, 0]))
