"""The Iowa Environmental Mesonet's list of airports and their reports."""

import time
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from tests.standins.server import Reply, Standin

TOO_FAST = Reply(429, b"Too many requests from your IP address, slow down.")
OVER_CAPACITY = Reply(503, b"ERROR: server over capacity, please try later")


@dataclass(frozen=True)
class Airport:
    id: str
    name: str
    latitude: float
    longitude: float
    elevation: float
    country: str
    since: str = "2000-01-01"
    minute: int = 0  # of its reports
    open_hours: range = range(24)  # UTC


AIRPORTS = (
    Airport("ORD", "CHICAGO O'HARE", 41.9602, -87.9316, 205, "US", minute=51),
    Airport("PWK", "CHICAGO/PALWAUKEE", 42.1208, -87.9047, 197, "US", minute=52, open_hours=range(12, 24)),
    Airport("ZBSJ", "Shijiazhuang", 38.2807, 114.6973, 71, "CN"),
    Airport("EDDM", "Munich", 48.3538, 11.7861, 453, "DE", minute=50),
)


class Iem(Standin):
    def __init__(self, weather, airports=AIRPORTS):
        super().__init__()
        self.weather, self.airports = weather, list(airports)
        self._last_served = 0

    @property
    def settings(self):
        return {"iem_url": self.url}

    def answer(self, call):
        if call.path == "/geojson/network.py":
            features = [_feature(airport) for airport in self.airports if call.get("network") == "AZOS"]
            return Reply.json({"type": "FeatureCollection", "features": features, "count": len(features)})
        if call.path != "/cgi-bin/request/asos.py":
            return Reply(404, b"Not Found")
        if 0 < call.at - self._last_served < 1:  # a stopped clock cannot tell
            return TOO_FAST
        self._last_served = call.at
        try:
            start, end = (datetime.fromisoformat(call.get(name, "")) for name in ("sts", "ets"))
        except ValueError:
            return Reply(422, b"sts and ets must be times")
        if not (start.tzinfo and end.tzinfo and start < end):
            return Reply(422, b"sts and ets must have a zone and be in order")
        code = call.get("station", "")
        airport = next((airport for airport in self.airports if code in (airport.id, f"K{airport.id}")), None)
        table = self._reports(airport or self.airports[0], start.timestamp(), end.timestamp())
        columns = ["station", "valid", *([name for name in call.listed("data") if name in table] or ["tmpf"])]
        rows = table[columns].round(2)[: None if airport else 0]
        return Reply(200, rows.to_csv(index=False, na_rep="M", lineterminator="\n").encode())

    def _reports(self, airport, start, end):
        start = max(start, pd.Timestamp(airport.since).timestamp())
        seconds = np.arange(int(start) // 3600, int(end) // 3600 + 1) * 3600 + airport.minute * 60
        reported = np.isin(seconds // 3600 % 24, airport.open_hours)
        seconds = seconds[reported & (seconds >= start) & (seconds < end) & (seconds <= time.time() - 600)]
        truth = self.weather.truth((seconds + 1800) // 3600, airport.longitude)
        speed = np.hypot(truth.u10, truth.v10)
        return pd.DataFrame(
            {
                "station": airport.id,
                "valid": [text.replace("T", " ") for text in np.datetime_as_string(seconds.astype("M8[s]"), "m")],
                "tmpc": truth.t2m,
                "dwpc": truth.d2m,
                "tmpf": truth.t2m * 1.8 + 32,
                "dwpf": truth.d2m * 1.8 + 32,
                "sknt": speed * 3600 / 1852,
                "drct": (np.degrees(np.arctan2(-truth.u10, -truth.v10)) % 360).where(speed > 0),
                "alti": truth.sp / (1 - 0.0065 * airport.elevation / 288.15) ** 5.255 / 33.8639,
                "p01m": truth.tp * (airport.country == "US"),
            }
        )


def _feature(airport):
    about = {"sname": airport.name, "elevation": airport.elevation, "country": airport.country, "online": True}
    return {
        "type": "Feature",
        "id": airport.id,
        "properties": about | {"archive_begin": airport.since, "archive_end": None},
        "geometry": {"type": "Point", "coordinates": [airport.longitude, airport.latitude]},
    }
