"""Open-Meteo's JSON, checked and brought to UTC and our units."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.plugin.source import ServiceError
from tempcast.sources.spans import Span

_FACTORS = {"°C": 1, "hPa": 1, "mm": 1, "°": 1, "%": 1, "m/s": 1, "km/h": 1 / 3.6, "kn": 1852 / 3600}


class NotCovered(ServiceError):
    """The weather model's domain does not include the place."""


class _Hourly(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    time: list[Annotated[int, Field(ge=-(2**40), le=2**40)]] | list[str]
    __pydantic_extra__: dict[str, list[float | None]]


class _Place(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    latitude: float
    longitude: float
    elevation: float | None = None
    utc_offset_seconds: Annotated[int, Field(ge=-24 * HOUR, le=24 * HOUR)] = 0
    hourly_units: dict[str, str]
    hourly: _Hourly


_PLACES: TypeAdapter[_Place | list[_Place]] = TypeAdapter(_Place | list[_Place])


@dataclass(frozen=True)
class Reply:
    latitude: float  # of the cell
    longitude: float
    elevation: float | None  # of the place asked for, to which the temperatures are adjusted
    seconds: Ints
    columns: dict[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        """A column, which is all NaN if the model lacks the variable."""
        return self.columns.get(name, np.full(len(self.seconds), np.nan))

    @property
    def hours(self) -> Ints:
        return self.seconds // HOUR

    def within(self, span: Span) -> Self:
        if (self.seconds % HOUR).any() or (np.diff(self.seconds) != HOUR).any():
            raise ValueError("times that are not successive UTC hours")
        keep = (self.hours >= span[0]) & (self.hours <= span[1])
        if not keep.any():
            raise ValueError("another period")
        columns = {name: column[keep] for name, column in self.columns.items()}
        return replace(self, seconds=self.seconds[keep], columns=columns)


def parse(body: bytes) -> list[Reply]:
    """One Reply for each place. A ValueError says what came instead."""
    if body.startswith(b'{"latitude":nan'):
        raise NotCovered("Open-Meteo has no data for this place.")
    if (at := body.find(b"Unexpected error while streaming data")) >= 0:  # the 200 had already been sent
        raise ValueError(f'the error "{body[at:].decode(errors="replace").splitlines()[0][:250]}"')
    try:
        places = _PLACES.validate_json(body)
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        raise ValueError("a broken or cut-off reply" if broken else "a reply without hourly values") from None
    return [_reply(place) for place in (places if isinstance(places, list) else [places])]


def _reply(place: _Place) -> Reply:
    time = place.hourly.time
    seconds = np.array(time, "datetime64[s]").astype(np.int64)
    if time and isinstance(time[0], str):  # labels are on the reply's clock, Unix times are not
        seconds -= place.utc_offset_seconds
    columns = {}
    for name, values in (place.hourly.model_extra or {}).items():
        column, unit = np.array(values, float), place.hourly_units.get(name, "no unit")
        if len(column) != len(seconds):
            raise ValueError("columns of unequal length")
        if unit not in _FACTORS and not np.isnan(column).all():
            raise ValueError(f"{name} in {unit}")
        columns[name] = column * _FACTORS.get(unit, 1)
    return Reply(place.latitude, place.longitude, place.elevation, seconds, columns)
