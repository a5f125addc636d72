"""Open-Meteo's archive, forecast, Previous Runs and place search, with its validation, weights and limits.

with OpenMeteo(Weather(shared)) as service:
    service.install(monkeypatch)

It reads the clock at every call, so it follows time_machine.
"""

import json
import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date
from types import SimpleNamespace

import numpy as np

from tests.standins.server import Refusal, Reply, Standin


def error(status, reason):
    return Reply.json({"error": True, "reason": reason}, status)


MINUTELY_LIMIT = error(429, "Minutely API request limit exceeded. Please try again in one minute.")
HOURLY_LIMIT = error(429, "Hourly API request limit exceeded. Please try again in the next hour.")
DAILY_LIMIT = error(429, "Daily API request limit exceeded. Please try again tomorrow.")
OVERLOADED = error(503, "The service is overloaded")
STREAMING_ERROR = Reply(200, b"Unexpected error while streaming data: timeoutReached")

ELEVATION = 80.0
REANALYSIS_DELAY_DAYS = 5

_LIMITS = {60: (600, MINUTELY_LIMIT), 3600: (5_000, HOURLY_LIMIT), 86_400: (10_000, DAILY_LIMIT)}
_REANALYSES = ("era5_seamless", "era5", "era5_land")
_PUBLISHED_AFTER = 7  # hours


@dataclass(frozen=True)
class Model:
    hours: int = 240  # of each run
    every: int = 6
    archived_from: str = "2024-01-19"
    domain: tuple = (-90, 90, -180, 180)  # south, north, west, east
    stays_outside: bool = False  # in a reply for a place outside its domain, without columns; others are dropped


MODELS = {
    **dict.fromkeys(("best_match", "ecmwf_ifs", "ecmwf_ifs025", "ncep_gfs_global"), Model(360)),
    "dwd_icon_global": Model(192),
    "cmc_gem_gdps": Model(every=12),
    "ukmo_global_deterministic_10km": Model(168),
    "ecmwf_aifs025_single": Model(360, archived_from="2025-02-20"),
    "ncep_hrrr_conus": Model(48, domain=(22, 52, -130, -62)),
    "ncep_nbm_conus": Model(264, archived_from="2024-10-08", domain=(20, 54, -135, -60), stays_outside=True),
    "cmc_gem_hrdps": Model(48, domain=(41, 70, -150, -45)),
    "dwd_icon_d2": Model(48, domain=(43.2, 58, -3.9, 20.3)),
    "dwd_icon_eu": Model(120, domain=(29.5, 70.5, -23.5, 62.5)),
    "meteofrance_arome_france": Model(51, domain=(37.5, 55.4, -12, 16), stays_outside=True),
    "dmi_harmonie_arome_europe": Model(60, archived_from="2024-07-01", domain=(44, 68, -26, 30), stays_outside=True),
    "ukmo_uk_deterministic_2km": Model(54, domain=(48, 62, -13, 4)),
    "metno_nordic": Model(60, domain=(52.5, 73, 2, 40), stays_outside=True),
    "meteoswiss_icon_ch1": Model(33, domain=(42.5, 49.8, 1.2, 16.8)),
    "jma_msm": Model(78, domain=(22.4, 47.6, 120, 150)),
}
_STATES = {"ca": "california", "fl": "florida", "tx": "texas", "va": "virginia"}
_UNITS = {"temperature_2m": "°C", "dew_point_2m": "°C", "surface_pressure": "hPa", "precipitation": "mm"}
_UNITS |= {"wind_speed_10m": "km/h", "wind_direction_10m": "°", "cloud_cover": "%"}


class OpenMeteo(Standin):
    def __init__(self, weather, *, key=None, places=()):
        super().__init__()
        self.weather, self.key, self.places = weather, key, list(places)
        self.revision = 0.0  # °C added to the reanalysis
        self.uncovered = set()  # models that have nothing for any place asked
        self.stopped = {}  # for a model whose feed has stopped, the hour at which it did
        self.holes = {}  # for a model, the first and last hour that its archive has lost
        self._charged = Counter()

    @property
    def settings(self):
        paths = {"archive": "archive", "forecast": "forecast", "previous_runs": "forecast", "geocoding": "search"}
        return {f"{api}_url": f"{self.url}/{api}/v1/{path}" for api, path in paths.items()}

    @property
    def weight(self):
        """The weighted calls in the log."""
        return sum(call.weight for call in self.calls)

    def answer(self, call):
        api = call.path.split("/")[1]
        if f"{self.url}{call.path}" not in self.settings.values():
            return error(404, "Not Found")
        if api == "geocoding":
            return self._search(call)
        key = call.headers.get("x-api-key", call.get("apikey"))
        _require(key in (None, self.key), "The supplied API key is invalid.")
        windows = {} if key else {(seconds, int(call.at) // seconds): limit for seconds, limit in _LIMITS.items()}
        for window, (calls, refusal) in windows.items():
            if self._charged[window] >= calls:
                return refusal
        reply = self._hourly(api, call)
        self._charged.update(dict.fromkeys(windows, call.weight))
        return reply

    def _search(self, call):
        _require(call.get("apikey") in (None, self.key), "The supplied API key is invalid.")
        name, _, qualifier = (part.strip() for part in call.get("name", "").casefold().partition(","))
        found = [
            {key: value for key, value in place.items() if value != 0}
            for place in self.places
            if len(name) > 1 and place["name"].casefold().startswith(name) and _qualifies(place, qualifier)
        ]
        results = {"results": found[: int(call.get("count", 10))]} if found else {}
        return Reply.json(results | {"generationtime_ms": 1.0})

    def _hourly(self, api, call):
        latitude, longitude = float(call.get("latitude", "nan")), float(call.get("longitude", "nan"))
        _require(abs(latitude) <= 90, f"Latitude must be in range of -90 to 90°. Given: {latitude}.")
        _require(abs(longitude) <= 180, f"Longitude must be in range of -180 to 180°. Given: {longitude}.")
        _require(call.get("timezone", "GMT") in ("GMT", "UTC"), "Invalid timezone")
        _require("run" not in call.query, "Parameter 'run' must not be set")
        hours, variables, asked = _hours(api, call), call.listed("hourly"), call.listed("models") or ["best_match"]
        known = (*_REANALYSES, "ecmwf_ifs", "best_match") if api == "archive" else MODELS
        offset = r"(_previous_day[1-7])?" if api == "previous_runs" else ""
        invalid = [name for name in variables if not re.fullmatch(f"({'|'.join(_UNITS)}){offset}", name)]
        for name in invalid + [model for model in asked if model not in known]:
            _require(False, f"Data corrupted at path ''. Cannot initialize it from invalid String value {name}.")
        outside = {model for model in asked if model in self.uncovered or not _covers(model, latitude, longitude)}
        models = [model for model in asked if model not in outside or MODELS[model].stays_outside]
        _require(models, "No data is available for this location")
        weight = max(1, len(variables) * len(asked) / 10 * max(1, len(hours) / 24 / 14))
        _require(weight <= 5_000, "Your API call requests too much data. Please reduce the number of variables.")
        call.weight = weight

        unix, metric = call.get("timeformat") == "unixtime", call.get("wind_speed_unit") == "ms"
        labels = hours * 3600 if unix else np.datetime_as_string(hours.astype("datetime64[h]"), "m")
        units, hourly = {"time": "unixtime" if unix else "iso8601"}, {"time": labels.tolist()}
        elevation = float(call.get("elevation", ELEVATION))
        for model in [model for model in models if model not in outside]:
            series = {}
            for name in variables:
                variable, _, days = name.partition("_previous_day")
                if days not in series:
                    series[days] = self._series(api, model, int(days or 0), hours, longitude, elevation)
                key, windy = name + (f"_{model}" if models[1:] else ""), variable == "wind_speed_10m"
                units[key] = "m/s" if windy and metric else _UNITS[variable]
                hourly[key] = (series[days][variable] * (3.6 if windy and not metric else 1)).round(1).tolist()
        cell = {"latitude": round(latitude, 1), "longitude": round(longitude, 1), "generationtime_ms": 1.0}
        zone = {"utc_offset_seconds": 0, "timezone": "GMT", "timezone_abbreviation": "GMT", "elevation": elevation}
        body = json.dumps({**cell, **zone, "hourly_units": units, "hourly": hourly}, separators=(",", ":"))
        if models[0] in outside:
            body = re.sub(r'(itude":)[-.\d]+', r"\1nan", body)
        return Reply(200, body.replace("NaN", "null").encode())

    def _series(self, api, model, days, hours, longitude, elevation):
        now = int(time.time()) // 3600
        if model in _REANALYSES:
            table = self.weather.truth(hours, longitude)
            table = table.assign(t2m=table.t2m + self.revision)
            absent = hours >= (now // 24 + 1 - REANALYSIS_DELAY_DAYS) * 24
        elif api == "archive":  # it runs on into the forecast, past now
            table, absent = self.weather.analysis(hours, longitude), hours < _day("2017-01-01") * 24
        else:
            about, newest = MODELS[model], min(now, self.stopped.get(model, now)) - _PUBLISHED_AFTER
            runs = np.minimum(hours - 24 * days, newest) // about.every * about.every
            table = self.weather.forecast(model, runs, hours, longitude)
            absent = (hours < _day(about.archived_from) * 24) | (hours > runs + about.hours)
            absent |= days >= about.hours // 24
        if api != "forecast" and model in self.holes:
            absent |= (hours >= self.holes[model][0]) & (hours <= self.holes[model][1])
        table = SimpleNamespace(**dict(zip(table.columns, table.to_numpy().T, strict=True)))  # quicker than pandas
        cooling = 0.0065 * (elevation - ELEVATION)
        columns = {
            "temperature_2m": table.t2m - cooling,
            "dew_point_2m": table.d2m - cooling,
            "surface_pressure": table.sp,
            "precipitation": table.tp,
            "wind_speed_10m": np.hypot(table.u10, table.v10),
            "wind_direction_10m": np.degrees(np.arctan2(-table.u10, -table.v10)).round() % 360,
            "cloud_cover": (100 - 8 * (table.t2m - table.d2m)).clip(0, 100).round(),
        }
        lacking = list(columns)[2:] if model == "era5_land" else []
        return {name: np.where(absent | (name in lacking), np.nan, column) for name, column in columns.items()}


def _covers(model, latitude, longitude):
    south, north, west, east = MODELS.get(model, Model()).domain
    return south <= latitude <= north and west <= longitude <= east


def _qualifies(place, qualifier):
    """By country, its code, state or its abbreviation."""
    names = {place.get(key, "").casefold() for key in ("country", "country_code", "admin1")}
    return not qualifier or bool(names & {qualifier, _STATES.get(qualifier)})


def _hours(api, call):
    today, dates = int(time.time()) // 86_400, (call.get("start_date"), call.get("end_date"))
    if dates == (None, None) and api != "archive":
        first, last = today - int(call.get("past_days", 0)), today + int(call.get("forecast_days", 7)) - 1
    else:
        _require(all(dates), "Both 'start_date' and 'end_date' must be set")
        _require(not {"past_days", "forecast_days"} & {*call.query}, "'past_days' is mutually exclusive with dates")
        first, last = map(_day, dates)
    _require(first <= last, "End-date must be larger or equals than start-date")
    earliest = {"archive": _day("1940-01-01"), "forecast": today - 92, "previous_runs": _day("2016-01-01")}[api]
    latest = today if api == "archive" else today + 15
    allowed = f"is out of allowed range from {np.datetime64(earliest, 'D')} to {np.datetime64(latest, 'D')}"
    _require(first >= earliest, f"Parameter 'start_date' {allowed}")
    _require(last <= latest, f"Parameter 'end_date' {allowed}")
    return np.arange(first * 24, (last + 1) * 24)


def _day(text):
    _require(re.fullmatch(r"\d{4}-\d\d-\d\d", text), "Invalid date format. Make sure to use 'YYYY-MM-DD'")
    return (date.fromisoformat(text) - date(1970, 1, 1)).days


def _require(condition, reason):
    if not condition:
        raise Refusal(error(400, reason))
