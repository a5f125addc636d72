"""Real series, repeated to any length and moved to end now, so that live commands can be timed on them."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.protocol import DATA, read_history
from tempcast.core import clock
from tempcast.core.clock import YEAR, iso, to_datetime64
from tempcast.core.history import VARIABLES

PLACE = ("--site", "here", "--lat", "-22.9", "--lon", "-47.1")
# For each table, the columns that a clone must shift to keep its own rows apart.
_KEYS = {
    "sites": ["id"],
    "history": ["site_id"],
    "guidance_blocks": ["id", "site_id"],
    "versions": ["id", "site_id"],
    "weights": ["version_id"],
    "runs": ["id", "site_id"],
    "forecasts": ["id", "run_id", "version_id"],
    "extremes": ["forecast_id"],
}


def write_history(path: Path, hours: int, source: str = "campinas") -> Path:
    history = read_history(DATA / f"{source}.csv")
    wanted = np.arange(clock.current_hour() - hours, clock.current_hour()) + 1
    whole_years = len(history) // YEAR * YEAR
    table = pd.DataFrame(history.values[(wanted - history.start) % whole_years], columns=list(VARIABLES))
    table.insert(0, "time", np.datetime_as_string(to_datetime64(wanted), timezone="UTC"))
    table.to_csv(path, index=False)
    return path


@contextmanager
def stand_ins() -> Iterator[Any]:
    """Point this process and its children at the tests' loopback services. Give the one for Open-Meteo."""
    weather, open_meteo, iem = (import_module(f"tests.standins.{name}") for name in ("weather", "open_meteo", "iem"))
    series = weather.Weather(DATA.parent)
    with open_meteo.OpenMeteo(series) as first, iem.Iem(series) as second:
        os.environ.update(first.environment | second.environment)
        yield first


def relabel_backtests_as_live(db: Path) -> None:
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("UPDATE runs SET kind = 'live'; UPDATE forecasts SET made_at = issued * 3600")


def cloned(one: Path, count: int) -> Path:
    db = Path(shutil.copy(one, one.with_name(f"{one.stem}-{count}.db")))
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("ATTACH ? AS one", [str(one)])
        for table, keys in _KEYS.items():
            names = [column[1] for column in connection.execute(f"PRAGMA table_info({table})")]
            shifted = {key: f"{key} + 1000000 * :clone" for key in keys} | {"name": "name || :clone"}
            values = ", ".join(shifted.get(name, f'"{name}"') for name in names)
            clones = [{"clone": clone} for clone in range(1, count)]
            connection.executemany(f"INSERT INTO main.{table} SELECT {values} FROM one.{table}", clones)
    return db


def ago(hours: int) -> str:
    return iso(clock.current_hour() - hours)
