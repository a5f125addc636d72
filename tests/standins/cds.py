"""A Climate Data Store on loopback. It speaks cdsapi's protocol and rejects what the real one would."""

import io
import json
import math
import re
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd

from tests import grids

KEY = "0a1b2c3d-made-up-test-token"
TIME_SERIES, GRIDDED = "reanalysis-era5-land-timeseries", "reanalysis-era5-land"
RAIN_MM = 0.5  # in every hour

_NAMES = {
    "2m_temperature": "t2m",
    "2m_dewpoint_temperature": "d2m",
    "surface_pressure": "sp",
    "total_precipitation": "tp",
    "10m_u_component_of_wind": "u10",
    "10m_v_component_of_wind": "v10",
}
_GROUPS = {"2m-temperature": ("d2m", "t2m"), "pressure-precipitation": ("sp", "tp"), "wind": ("u10", "v10")}
_KEYS = {
    TIME_SERIES: {"variable", "location", "date", "data_format"},
    GRIDDED: {"variable", "year", "month", "day", "time", "area", "data_format", "download_format"},
}
_MOST_FIELDS = 12_000


class Rejected(Exception):
    """With the status, the title and the detail."""


@dataclass
class Store:
    url: str = ""
    newest: str = "2024-06-05 23:00"  # the last hour that it has
    provisional_from: str = "2024-04-01"
    warming: float = 0  # added to every temperature, as a revision would
    coast: float = -180  # cells west of this longitude are sea
    licensed: bool = True
    looks: int = 0  # how often a new job is found still running
    failure: str | None = None  # why new jobs fail
    accepts: float = math.inf  # how many jobs in all, before it answers 429
    spoil: bool = False  # deliver half a file
    orders: list = field(default_factory=list)  # (dataset, inputs) of each accepted job
    jobs: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)

    def answer(self, method, path, token, body):
        self.calls.append((method, path))
        if path == "/api/catalogue/v1/messages":
            return {"messages": []}
        if path.startswith("/files/"):
            return self._job(path.rpartition("/")[2])["file"]
        if token != KEY:
            raise Rejected(401, "Authentication failed", f"token {token} is not valid")
        match method, path.removeprefix("/api/retrieve/v1/").split("/"):
            case "GET", ["processes", dataset] if dataset in _KEYS:
                return {"id": dataset}
            case "POST", ["processes", dataset, "execution"] if dataset in _KEYS:
                return self._submit(dataset, json.loads(body)["inputs"])
            case "GET", ["jobs", name]:
                job = self._job(name)
                job["looks"] -= 1
                status = "running" if job["looks"] >= 0 else "failed" if job["failure"] else "successful"
                return {"status": status, "links": [self._link("self", name)]}
            case "GET", ["jobs", name, "results"]:
                if (job := self._job(name))["failure"]:
                    raise Rejected(400, "The job has failed", job["failure"])
                return {"asset": {"value": {"href": f"/files/{name}", "file:size": len(job["file"])}}}
        raise Rejected(404, "not found", path)

    def _job(self, name):
        if name not in self.jobs:
            raise Rejected(404, "job not found", name)
        return self.jobs[name]

    def _link(self, relation, name):
        return {"rel": relation, "href": f"{self.url}/retrieve/v1/jobs/{name}"}

    def _submit(self, dataset, inputs):
        if len(self.orders) >= self.accepts:
            raise Rejected(429, "rate limit exceeded", "Rate limit exceeded. Please wait 60 seconds.")
        if not self.licensed:
            raise Rejected(403, "required licences not accepted", f"please visit {self.url}/{dataset} to accept them")
        _require(set(inputs) == _KEYS[dataset] and set(inputs["variable"]) <= set(_NAMES))
        variables = [_NAMES[name] for name in inputs["variable"]]
        file = (self._time_series if dataset == TIME_SERIES else self._gridded)(variables, inputs)
        self.orders.append((dataset, inputs))
        name = f"job-{len(self.orders)}"
        self.jobs[name] = {
            "file": file[: len(file) // 2] if self.spoil else file,
            "looks": self.looks,
            "failure": self.failure,
        }
        return {"jobID": name, "status": "accepted", "links": [self._link("monitor", name)]}

    def _published(self, times):
        if times[0] > pd.Timestamp(self.newest):
            raise Rejected(400, "invalid request", "None of the data you have requested is available yet.")
        return times[times <= self.newest]

    def _value(self, variable, time, longitudes):
        """The temperature in °C is the hour of day."""
        usual = {
            "t2m": 273.15 + time.hour + self.warming,
            "d2m": 270,
            "sp": 1e5,
            "u10": 1,
            "v10": -2,
            "tp": RAIN_MM / 1000,
        }
        return np.where(np.round(longitudes, 1) < self.coast, np.nan, usual[variable])

    def _time_series(self, variables, inputs):
        first, last = inputs["date"][0].split("/")
        _require("1950-01-02" <= first <= last and inputs["data_format"] == "netcdf")
        latitude, longitude = (round(inputs["location"][axis], 1) for axis in ("latitude", "longitude"))
        times = self._published(pd.date_range(first, f"{last} 23:00", freq="h"))
        reply = io.BytesIO()
        with zipfile.ZipFile(reply, "w") as archive:
            for group, members in _GROUPS.items():
                values = {
                    name: np.ones(len(times)) * self._value(name, times, longitude)
                    for name in members
                    if name in variables
                }
                point = grids.dataset(first, [latitude], [longitude], **values).isel(latitude=0, longitude=0)
                for variable in point.values():
                    variable.attrs |= {"GRIB_dataType": "fc", "GRIB_iDirectionIncrementInDegrees": 0.1}
                archive.writestr(f"{TIME_SERIES}-sfc-{group}abcd1234.nc", bytes(point.to_netcdf(engine="scipy")))
        return reply.getvalue()

    def _gridded(self, variables, inputs):
        north, west, south, east = inputs["area"]
        _require(-90 <= south < north <= 90 and -180 <= west < east <= 180 and inputs["data_format"] == "grib")
        _require(all(edge == round(edge, 1) for edge in inputs["area"]))
        labels = [
            f"{inputs['year']}-{inputs['month']}-{day} {time}" for day in inputs["day"] for time in inputs["time"]
        ]
        _require(all(re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:00", label) for label in labels))
        if len(labels) * len(variables) > _MOST_FIELDS:
            raise Rejected(403, "cost limits exceeded", "Your request is too large, please reduce your selection.")
        longitudes = np.tile(np.arange(west, east + 0.05, 0.1), (round((north - south) * 10) + 1, 1))
        return b"".join(
            grids.message(
                name,
                time,
                self._value(name, time, longitudes) * ((time.hour or 24) if name == "tp" else 1),
                north,
                west,
                expver="0005" if time >= pd.Timestamp(self.provisional_from) else "0001",
            )
            for time in self._published(pd.to_datetime(labels))
            for name in variables
        )


def _require(valid):
    if not valid:
        raise Rejected(400, "invalid request", "Request has not produced a valid combination of values.")


@contextmanager
def serving():
    store = Store()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                status, reply = (
                    200,
                    store.answer(self.command, self.path.partition("?")[0], self.headers["PRIVATE-TOKEN"], body),
                )
            except Rejected as rejected:
                status, title, detail = rejected.args
                reply = {"status": status, "title": title, "detail": detail}
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

        do_GET = do_POST = do_HEAD = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        store.url = f"http://127.0.0.1:{server.server_port}/api"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield store
        finally:
            server.shutdown()
