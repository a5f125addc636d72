"""Home Assistant's REST and WebSocket APIs, with the token kept out of every message and log."""

import json
import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError
lazy import httpx
lazy from websockets.exceptions import WebSocketException
lazy from websockets.sync.client import connect

from tempcast.core import clock
from tempcast.core.clock import HOUR, Hour, Instant
from tempcast.core.errors import TempcastError
from tempcast.plugin.source import ServiceError, Unavailable
from tempcast.settings import Settings
from tempcast.sources.http import LARGEST_REPLY, Effort, Service
from tempcast.sources.spans import Span

NAME = "Home Assistant"

_TO_CELSIUS: Mapping[str, Callable[[float], float]] = {
    "°C": lambda degrees: degrees,
    "°F": lambda degrees: (degrees - 32) / 1.8,
    "K": lambda degrees: degrees - 273.15,
}
_TOKEN_ADVICE = (
    "Create a long-lived access token on the Security tab of your Home Assistant profile, "
    "and set it as home_assistant_token."
)
_SILENT = logging.Logger("websockets", logging.CRITICAL + 1)  # its debug log would show the token


class Missing(ServiceError):
    """There is no such entity."""


class _Attributes(BaseModel):
    unit_of_measurement: str | None = None
    device_class: str | None = None


class State(BaseModel):
    entity_id: str
    state: str
    attributes: _Attributes = _Attributes()
    last_changed: AwareDatetime
    last_reported: AwareDatetime | None = None

    @property
    def is_temperature(self) -> bool:
        return self.attributes.unit_of_measurement in _TO_CELSIUS

    @property
    def is_humidity(self) -> bool:
        return self.attributes.device_class == "humidity"

    @property
    def value(self) -> float:
        """A temperature is in °C. NaN for a state such as "unavailable"."""
        try:
            number = float(self.state)
        except ValueError:
            return math.nan
        convert = _TO_CELSIUS.get(self.attributes.unit_of_measurement or "", float)
        return convert(number) if math.isfinite(number) else math.nan


class Registered(BaseModel):
    entity_id: str
    device_id: str | None = None
    entity_category: str | None = None  # set for readings about the device itself


class _Home(BaseModel):
    latitude: float
    longitude: float


class _Statistic(BaseModel):
    start: float  # milliseconds
    mean: float | None = None


@dataclass(frozen=True)
class HomeAssistant(Service):
    @classmethod
    def of(cls, settings: Settings, patience: int) -> Self:
        if not (settings.home_assistant_url and settings.home_assistant_token):
            raise TempcastError(f"Set home_assistant_url, such as http://homeassistant.local:8123. {_TOKEN_ADVICE}")
        url = settings.home_assistant_url.strip().rstrip("/").removesuffix("/api")
        return cls(NAME, f"{url}/api", Effort.given(patience), settings.home_assistant_token.get_secret_value().strip())

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}

    def refusal(self, status: int, said: str) -> ServiceError:
        if status == 401:
            return Unavailable(f"{said} {_TOKEN_ADVICE}")
        if status == 404 and "Entity not found" in said:
            return Missing(said)
        return super().refusal(status, said)

    def home(self) -> tuple[float, float]:
        home = self._rest("config", _Home)
        return home.latitude, home.longitude

    def states(self) -> list[State]:
        return self._rest("states", list[State])

    def state(self, entity: str) -> State | None:
        try:
            return self._rest(f"states/{entity}", State)
        except Missing:
            return None

    def changes(self, entity: str, start: Instant, end: Instant) -> list[State]:
        """With their attributes, because a sensor's unit can be changed."""
        query = {"filter_entity_id": entity, "end_time": clock.iso_instant(end), "skip_initial_state": ""}
        found = self._rest(f"history/period/{clock.iso_instant(start)}", list[list[State]], query)
        return [state for states in found for state in states if state.last_changed.timestamp() > start]

    def registry(self) -> list[Registered]:
        return self._command(list[Registered], type="config/entity_registry/list")

    def hourly_means(self, entities: list[str], span: Span) -> dict[str, dict[Hour, float]]:
        """Each entity's long-term statistics, by the hour at which they begin. Temperatures are in °C."""
        found = self._command(
            dict[str, list[_Statistic]],
            type="recorder/statistics_during_period",
            statistic_ids=entities,
            start_time=clock.iso(span[0]),
            end_time=clock.iso(span[1] + 1),
            period="hour",
            types=["mean"],
            units={"temperature": "°C"},
        )
        return {
            entity: {int(row.start / 1000 // HOUR): row.mean for row in found.get(entity, []) if row.mean is not None}
            for entity in entities
        }

    def _rest[T](self, path: str, shape: type[T], query: Mapping[str, str] = frozendict()) -> T:
        return replace(self, url=f"{self.url}/{path}").get(query, partial(_parse, shape))

    def _command[T](self, shape: type[T], **command: Any) -> T:
        url, seconds = httpx.URL(f"{self.url}/websocket"), self.effort.seconds
        is_secure = url.scheme == "https"
        try:
            with connect(
                str(url.copy_with(scheme="wss" if is_secure else "ws")),
                ssl=httpx.create_ssl_context() if is_secure else None,
                open_timeout=seconds,
                max_size=LARGEST_REPLY,
                logger=_SILENT,
            ) as socket:
                socket.recv(seconds)  # auth_required
                socket.send(json.dumps({"type": "auth", "access_token": self.key}))
                if json.loads(socket.recv(seconds))["type"] != "auth_ok":
                    raise Unavailable(f"{NAME} rejected the token. {_TOKEN_ADVICE}")
                socket.send(json.dumps({"id": 1, **command}))
                reply = json.loads(socket.recv(seconds))
            if not reply["success"]:
                raise ServiceError(f"{NAME} refused {command['type']}: {self._quotable(reply['error']['message'])}")
            return TypeAdapter(shape).validate_python(reply["result"])
        except (OSError, WebSocketException) as error:
            raise Unavailable(
                f"Cannot use {NAME}'s WebSocket at {url.host}: {self._quotable(str(error) or 'it timed out')}. "
                "A proxy in between has to pass WebSockets on."
            ) from None
        except ValueError, LookupError, TypeError:
            raise self._garbled("something else") from None


def _parse[T](shape: type[T], body: bytes) -> T:
    try:
        return TypeAdapter(shape).validate_json(body)
    except ValidationError:
        raise ValueError("something else") from None
