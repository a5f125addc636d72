"""A site as MQTT messages: its JSON, and the announcements from which Home Assistant makes sensors of it."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.reports.data.site_json import render_json

_DEGREES = {"device_class": "temperature", "unit_of_measurement": "°C", "suggested_display_precision": 1}
_PERCENT = {"unit_of_measurement": "%"}
_TIME = {"device_class": "timestamp"}
# The broker keeps the last message, and replays it when Home Assistant restarts, however old it is.
_IS_FRESH = "{{ 'online' if as_datetime(value_json.stale_at) > now() else 'offline' }}"


@dataclass(frozen=True)
class _Sensor:
    name: str
    part: str  # the key in the site's JSON, whose value may be null
    value: str  # a template expression, in which `part` is that value
    options: dict[str, Any] = field(default_factory=dict)
    event: str = ""  # it exists only while the site watches this
    platform: str = "sensor"

    @property
    def key(self) -> str:
        return self.name.lower().replace(" ", "_")


def _any_alert(kind: str) -> str:
    """Of the night or day that leads, and of the tail of the one before."""
    mine = f"part | selectattr('kind', 'eq', '{kind}') | selectattr('position', 'le', 0)"
    return f"'ON' if {mine} | selectattr('at_risk') | list else 'OFF'"


_SENSORS = (
    _Sensor("Low tonight", "next_low", "part.t2m", _DEGREES),
    _Sensor("Next high", "next_high", "part.t2m", _DEGREES),
    _Sensor("Next hour", "hourly", "part[0].t2m", _DEGREES),
    _Sensor("Frost chance tonight", "next_low", "(100 * part.chance) | round | int", _PERCENT, "frost"),
    _Sensor("Frost onset", "next_low", "part.onset", _TIME, "frost"),
    _Sensor("Wet bulb low tonight", "next_low", "part.wet_bulb", _DEGREES, "frost"),
    _Sensor("Wet bulb onset", "next_low", "part.wet_bulb_onset", _TIME, "frost"),
    _Sensor("Heat chance", "next_high", "(100 * part.chance) | round | int", _PERCENT, "heat"),
    _Sensor("Frost risk", "extremes", _any_alert("low"), {"device_class": "problem"}, "frost", "binary_sensor"),
    _Sensor("Heat risk", "extremes", _any_alert("high"), {"device_class": "problem"}, "heat", "binary_sensor"),
    _Sensor("Last reading", "reading", "part.time", _TIME | {"entity_category": "diagnostic"}),
)


def messages(situation: Situation, prefix: str) -> Iterator[tuple[str, str]]:
    """Topics with their text. `prefix` is Home Assistant's discovery prefix."""
    site = situation.site
    for sensor in _SENSORS:
        wanted = sensor.event not in site.muted
        yield _config_topic(site, sensor, prefix), json.dumps(_config(situation, sensor)) if wanted else ""
    yield _state_topic(site), render_json(situation)


def withdrawals(site: Site, prefix: str) -> Iterator[tuple[str, str]]:
    """An empty message removes what the broker and Home Assistant hold under its topic."""
    yield from ((_config_topic(site, sensor, prefix), "") for sensor in _SENSORS)
    yield _state_topic(site), ""


def _config(situation: Situation, sensor: _Sensor) -> dict[str, Any]:
    site, topic = situation.site, _state_topic(situation.site)
    part = f"{{% set part = value_json.{sensor.part} %}}"
    # A sensor's attributes are recorded with it and must stay small, so the curve has only its temperatures.
    attributes = {
        "hourly": "{'valid': part | map(attribute='valid') | list, 't2m': part | map(attribute='t2m') | list}",
        "extremes": "{}",
    }
    return {
        "name": sensor.name,
        "unique_id": f"tempcast_{_identifier(site)}_{sensor.key}",
        "device": {"identifiers": [f"tempcast_{_identifier(site)}"], "name": site.name, "manufacturer": "tempcast"},
        "state_topic": topic,
        "value_template": f"{part}{{{{ ({sensor.value}) if part else None }}}}",
        "json_attributes_topic": topic,
        "json_attributes_template": f"{part}{{{{ ({attributes.get(sensor.part, 'part or {}')}) | tojson }}}}",
        "availability_topic": topic,
        "availability_template": _IS_FRESH,
        "expire_after": max(1, (situation.stale_at or 0) - situation.now),
        **sensor.options,
    }


def _state_topic(site: Site) -> str:
    return f"tempcast/{_identifier(site)}/forecast"


def _config_topic(site: Site, sensor: _Sensor, prefix: str) -> str:
    return f"{prefix}/{sensor.platform}/tempcast_{_identifier(site)}_{sensor.key}/config"


def _identifier(site: Site) -> str:
    """Home Assistant allows only these characters. A hash keeps apart the names that differ in others."""
    name = site.name.lower()
    plain = re.sub(r"[^a-z0-9_-]+", "_", name)
    return plain if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
