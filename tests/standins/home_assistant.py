"""Home Assistant's states, history, entity registry and long-term statistics, as its source of 2026.12 has them.

home.add("sensor.orchard_temperature", [(instant, "3.5"), (later, "unavailable")], unit="°C")

Changes after now have not happened yet. States are purged after ten days, and hourly means are kept for good.
"""

import json
import logging
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import unquote

import numpy as np
from websockets.sync.server import serve

from tests.standins.server import Call, Reply, Standin

TOKEN = "made.up-token_0123"

_SILENT = logging.Logger("stand-in", logging.CRITICAL + 1)


@dataclass
class Entity:
    changes: list  # of (instant, state) or (instant, state, unit)
    unit: str = "°C"
    device_class: str = "temperature"
    device: str | None = None
    category: str | None = None
    has_statistics: bool = True  # only with the state class "measurement"
    reported: float | None = None  # when the last state was sent again, which the history does not record

    def rows(self):
        return [(at, str(state), *(unit or [self.unit])) for at, state, *unit in self.changes if at <= time.time()]


class HomeAssistant(Standin):
    def __init__(self, tls=None):
        super().__init__()
        self.entities, self.kept_days, self.has_websocket, self._tls = {}, 10, True, tls

    def __enter__(self):
        self._server = serve(self._converse, "127.0.0.1", 0, process_request=self._rest, ssl=self._tls, logger=_SILENT)
        self.url = f"http{'s' * bool(self._tls)}://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    @property
    def settings(self):
        return {"home_assistant_url": self.url, "home_assistant_token": TOKEN}

    def add(self, entity_id, changes, **facts):
        self.entities[entity_id] = Entity(list(changes), **facts)
        return self.entities[entity_id]

    def answer(self, call):
        if call.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply(401, b"401: Unauthorized")
        match unquote(call.path).split("/")[1:]:
            case ["api", "config"]:
                return Reply.json({"latitude": 38.0, "longitude": 114.5, "elevation": 0, "location_name": "Home"})
            case ["api", "states"]:
                return Reply.json([self._current(name) for name in self.entities])
            case ["api", "states", name] if name in self.entities:
                return Reply.json(self._current(name))
            case ["api", "states", _]:
                return Reply.json({"message": "Entity not found."}, 404)
            case ["api", "history", "period", start]:
                return self._history(call, _instant(start))
        return Reply(404, b"404: Not Found")

    def _current(self, name):
        at, *state = self.entities[name].rows()[-1]
        return self._state(name, at, *state) | {"last_reported": _iso(self.entities[name].reported or at)}

    def _state(self, name, at, state, unit):
        attributes = {"unit_of_measurement": unit, "device_class": self.entities[name].device_class}
        times = {"last_changed": _iso(at), "last_updated": _iso(at)}
        return {"entity_id": name, "state": state, "attributes": attributes, **times}

    def _history(self, call, start):
        if not call.get("filter_entity_id"):
            return Reply.json({"message": "filter_entity_id is missing"}, 400)
        end, found = _instant(call.get("end_time")) if call.get("end_time") else start + 86_400, []
        for name in filter(self.entities.__contains__, call.listed("filter_entity_id")):
            kept = [row for row in self.entities[name].rows() if row[0] > time.time() - self.kept_days * 86_400]
            initial = [(start, *row[1:]) for row in kept if row[0] <= start and "skip_initial_state" not in call.query]
            rows = initial[-1:] + [row for row in kept if start < row[0] < end]
            found += [[self._state(name, *row) for row in rows]] * bool(rows)
        return Reply.json(found)

    def _rest(self, connection, request):
        if request.path == "/api/websocket" and self.has_websocket:
            return None
        reply = self.serve(request.path, request.headers)
        return connection.respond(reply.status, reply.body.decode())

    def _converse(self, socket):
        socket.send(json.dumps({"type": "auth_required", "ha_version": "2026.12.4"}))
        if json.loads(socket.recv()) != {"type": "auth", "access_token": TOKEN}:
            return socket.send(json.dumps({"type": "auth_invalid", "message": "Invalid access token or password"}))
        socket.send(json.dumps({"type": "auth_ok", "ha_version": "2026.12.4"}))
        for command in map(json.loads, socket):
            self.calls.append(Call(command["type"], {}, {}))
            socket.send(json.dumps({"id": command["id"], "type": "result", **self._result(command)}))
        return None

    def _result(self, command):
        if command["type"] == "config/entity_registry/list":
            entries = [(name, each.device, each.category) for name, each in self.entities.items()]
            keys = ("entity_id", "device_id", "entity_category")
            return {"success": True, "result": [dict(zip(keys, entry, strict=True)) for entry in entries]}
        if command["type"] == "recorder/statistics_during_period" and command["period"] == "hour":
            means = {name: self._means(self.entities.get(name), command) for name in command["statistic_ids"]}
            return {"success": True, "result": {name: rows for name, rows in means.items() if rows}}
        return {"success": False, "error": {"code": "unknown_command", "message": "Unknown command."}}

    def _means(self, entity, command):
        """Weighted by time over each whole UTC hour, in the sensor's unit unless another is asked for."""
        if not (entity and entity.has_statistics):
            return []
        instants, states, units = zip(*entity.rows(), strict=True)
        values = np.array([np.nan if state in ("unavailable", "unknown") else float(state) for state in states])
        values = np.where(np.array(units) == "°F", (values - 32) / 1.8, values)
        if command.get("units", {}).get("temperature", entity.unit) == "°F":
            values = values * 1.8 + 32
        first = -(-max(_instant(command["start_time"]), instants[0]) // 3600)
        hours = np.arange(first, min(_instant(command["end_time"]), time.time()) // 3600).astype(int)
        minutes = hours[:, None] * 3600 + np.arange(30, 3600, 60)
        means = values[np.searchsorted(instants, minutes, side="right") - 1].mean(axis=1)
        return [
            {"start": hour * 3_600_000, "end": (hour + 1) * 3_600_000, "mean": mean}
            for hour, mean in zip(hours.tolist(), means.tolist(), strict=True)
            if not np.isnan(mean)
        ]


def _iso(instant):
    return datetime.fromtimestamp(instant, UTC).isoformat()


def _instant(text):
    return datetime.fromisoformat(text).timestamp()
