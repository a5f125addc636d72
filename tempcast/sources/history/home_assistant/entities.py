"""Which of Home Assistant's entities a site is read from."""

import logging
import re
from contextlib import suppress

from tempcast.core.errors import TempcastError, UsageError
from tempcast.plugin.source import Request, ServiceError
from tempcast.sources.history.home_assistant.client import HomeAssistant, State

_MOST_LISTED = 15

log = logging.getLogger(__name__)


def parse(typed: str) -> list[str]:
    """A thermometer's id, and after a comma perhaps a hygrometer's."""
    names = [name.strip().lower() for name in typed.split(",")]
    if len(names) > 2 or not all(re.fullmatch(r"[a-z0-9_]{1,64}\.[a-z0-9_]{1,255}", name) for name in names):
        raise UsageError(f"{typed!r} is not an entity's id. Write it as --entity sensor.orchard_temperature.")
    return names


def choose(home: HomeAssistant, request: Request) -> list[str]:
    """The thermometer, and then the hygrometer if there is one. A site remembers them."""
    kept: list[str] = request.memo.get("entities", [])
    if "entity" not in request.options and kept:
        return kept
    names = parse(request.options["entity"]) if "entity" in request.options else []
    states = {state.entity_id: state for state in home.states()}
    if not (names and names[0] in states and states[names[0]].is_temperature):
        problem = f"Home Assistant has no thermometer {names[0]}." if names else "Say which thermometer to read."
        raise UsageError(f"{problem} {_choices(states)}")
    if kept and kept[0] != names[0] and kept[0] in states:  # one that is gone has been renamed or replaced
        raise TempcastError(f"{request.site.name} takes its history from {kept[0]}. Give {names[0]} a new --site.")
    if names[1:] and not (names[1] in states and states[names[1]].attributes.unit_of_measurement == "%"):
        raise UsageError(f"Home Assistant has no hygrometer {names[1]}.")
    same = kept[1:] if kept[:1] == names[:1] else []
    humidity = names[1:] or same or _named_alike(names[0], states) or _on_the_same_device(home, names[0], states)
    if humidity:
        log.info("Reading %s, with the humidity of %s.", names[0], humidity[0])
    else:
        log.info("Reading %s. If it has a hygrometer, add that: --entity %s,sensor.NAME", names[0], names[0])
    return [names[0], *humidity]


def _choices(states: dict[str, State]) -> str:
    names = sorted(name for name, state in states.items() if state.is_temperature)
    listed = ", ".join(filter(str.isprintable, names[:_MOST_LISTED])) + (", ..." if names[_MOST_LISTED:] else "")
    return f"Choose one with --entity: {listed}." if names else "This token can see none."


def _named_alike(thermometer: str, states: dict[str, State]) -> list[str]:
    name = re.sub(r"(?<=[._])temp(erature)?(?=_|$)", "humidity", thermometer)
    return [name] if name in states and states[name].is_humidity else []


def _on_the_same_device(home: HomeAssistant, thermometer: str, states: dict[str, State]) -> list[str]:
    """Only if the device has one of each: a weather station's other hygrometer may be indoors."""
    with suppress(ServiceError):
        registry = home.registry()
        device = next((entry.device_id for entry in registry if entry.entity_id == thermometer), None)
        names = [entry.entity_id for entry in registry if entry.device_id == device and not entry.entity_category]
        own = [states[name] for name in names if device and name in states]
        hygrometers = [state.entity_id for state in own if state.is_humidity]
        if len(hygrometers) == 1 and sum(state.is_temperature for state in own) == 1:
            return hygrometers
    return []
