"""One station's reports, downloaded and made hourly."""

import csv
import io
import time
from functools import partial

import numpy as np
import pandas as pd

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.core.history import History
from tempcast.core.raw_readings import RawReadings
from tempcast.core.station import Station
from tempcast.plugin.source import Request
from tempcast.sources.derived import wind_components
from tempcast.sources.history.iem import NAME
from tempcast.sources.hourly import to_hourly
from tempcast.sources.http import Effort, Service
from tempcast.sources.spans import Span

_SECONDS_APART = 1.1  # the service takes one call a second
_KNOT = 1852 / 3600  # m/s
_INCH_OF_MERCURY = 33.8639  # hPa

_next_turn: dict[str, float] = {}


def download(request: Request, station: Station, span: Span) -> tuple[History, RawReadings]:
    """The hours of a span, and the reports behind them."""
    # Outside the US rain is not measured, though it can read zero.
    data = ["tmpc", "dwpc", "sknt", "drct", "alti", *(["p01m"] if station.country == "US" else [])]
    query = {
        "station": station.id,
        "data": data,
        "sts": clock.iso(span[0] - 1),  # reports fall on either side of their hour
        "ets": clock.iso(span[1] + 1),
        "tz": "UTC",
        "format": "onlycomma",
        "report_type": [3, 4],  # routine and special; the five-minute reports have no temperature
    }
    url = f"{request.settings.iem_url.rstrip('/')}/cgi-bin/request/asos.py"
    service = Service(NAME, url, Effort.given(request.patience), pace=partial(_take_turn, url))
    seconds, columns = service.get(query, partial(parse, elevation=station.elevation))
    made = (seconds >= (span[0] - 1) * HOUR) & (seconds <= min(clock.now(), (span[1] + 1) * HOUR))
    seconds, columns = seconds[made], {variable: column[made] for variable, column in columns.items()}
    rainless = {variable: column for variable, column in columns.items() if variable != "tp"}
    return hourly(seconds, columns).between(*span), RawReadings.of(seconds, rainless)


def parse(body: bytes, elevation: float | None = None) -> tuple[Ints, dict[str, Floats]]:
    """Each report's instant, and its values in our units."""
    table = _table(body)

    def column(name: str) -> Floats:
        return table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)

    def celsius(name: str) -> Floats:
        return column(f"{name}c") if f"{name}c" in table else (column(f"{name}f") - 32) / 1.8

    columns = {"t2m": celsius("tmp"), "d2m": celsius("dwp"), "tp": column("p01m")}
    columns["u10"], columns["v10"] = wind_components(column("sknt") * _KNOT, column("drct"))
    if elevation is not None:
        columns["sp"] = _station_pressure(column("alti") * _INCH_OF_MERCURY, elevation)
    return table["valid"].to_numpy("datetime64[s]").astype(np.int64), columns


def hourly(seconds: Ints, columns: dict[str, Floats]) -> History:
    history = to_hourly(seconds, {variable: column for variable, column in columns.items() if variable != "tp"})
    # Each report gives the rain since the last routine one, so an hour's largest is its total.
    rain = pd.Series(columns["tp"]).groupby(-(-seconds // HOUR)).max()
    history["tp"][:] = rain.reindex(history.hours).to_numpy()
    return history


def _table(body: bytes) -> pd.DataFrame:
    text = "".join(line for line in body.decode(errors="replace").splitlines(keepends=True) if line[0] != "#")
    if not text.startswith("station") or not text.endswith("\n"):
        raise ValueError("a broken or cut-off reply")
    separator = text[len("station")]
    table = pd.read_csv(io.StringIO(text), sep=separator, na_values="M", quoting=csv.QUOTE_NONE, dtype={"metar": str})
    if "metar" in table and not {"tmpc", "tmpf"} & {*table}:
        # The remark T00281106 stands for 2.8 °C with a dew point of -10.6.
        remark = table["metar"].str.extract(r" T([01])(\d{3})([01])(\d{3})\b").astype(float)
        table["tmpc"], table["dwpc"] = ((1 - 2 * remark[sign]) * remark[sign + 1] / 10 for sign in (0, 2))
    if "valid" not in table or not {"tmpc", "tmpf"} & {*table}:
        raise ValueError("a table without temperatures")
    table["valid"] = pd.to_datetime(table["valid"], format="%Y-%m-%d %H:%M", errors="coerce")
    if table["valid"].isna().any():
        raise ValueError("a broken or cut-off reply")
    return table


def _station_pressure(altimeter: Floats, elevation: float) -> Floats:
    """Undo the altimeter setting's reduction to sea level through the standard atmosphere."""
    with np.errstate(invalid="ignore"):
        pressure: Floats = (altimeter**0.190263 - 8.417286e-5 * elevation) ** (1 / 0.190263)
    return pressure


def _take_turn(url: str) -> None:
    """Another process's call at the same moment is refused as too fast, and tried again."""
    wait = min(max(0, _next_turn.get(url, 0) - time.time()), _SECONDS_APART)
    _next_turn[url] = time.time() + wait + _SECONDS_APART
    time.sleep(wait)
