"""Real series, repeated to any length and moved to end now, so that live commands can be timed on them."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.protocol import DATA, read_history
from benchmarks.speed.timing import Cost, command
from tempcast.core import clock
from tempcast.core.clock import DAY, YEAR, iso, to_datetime64
from tempcast.core.forecast import REFERENCES
from tempcast.core.history import VARIABLES

PLACE = ("--site", "here", "--lat", "-22.9", "--lon", "-47.1")
LIBRARIES = "import numpy, pydantic, rich.table, sqlite3, typer"  # what no command can start without
AGES = {"two months": 61 * DAY, "five years": 5 * YEAR}

_KEY = "paid"  # so that a fetch is not paced
_OWN_IDS = {"id", "site_id", "run_id", "version_id", "forecast_id"}  # a clone shifts them, to keep its rows apart


def fetched_site(folder: Path, age: str) -> Path:
    """A copy of a store with one site that was fetched with the defaults, and has run `daily` for that long."""
    return Path(shutil.copy(_fetched_site(folder, AGES[age]), folder / f"{age}.db"))


@cache
def _fetched_site(folder: Path, hours: int) -> Path:
    db = folder / f"fetched-{hours}.db"
    with stand_ins(_KEY), patch.dict(os.environ, TEMPCAST_OPEN_METEO_KEY=_KEY):
        command(db, "fetch", "--site", "here", "--lat", 41.98, "--lon", -87.9, "--from", ago(hours + 21 * DAY))
    for model in ("auto", *REFERENCES):  # past guidance does not reach back five years
        command(
            db,
            "backtest",
            "--model",
            model,
            "--every",
            DAY,
            "--from",
            ago(min(hours, YEAR) if model == "nwp" else hours),
        )
    relabel_backtests_as_live(db)
    command(db, "daily", "--offline")
    return db


def with_new_reading(db: Path, *arguments: object, rounds: int = 1) -> Cost:
    """The quickest of some rounds, before each of which every site's newest temperature changes."""
    costs = []
    for _ in range(rounds):
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute("UPDATE history SET t2m = t2m + 0.1 WHERE hour = (SELECT max(hour) FROM history)")
        costs.append(command(db, *arguments))
    return min(costs)


def write_history(path: Path, hours: int, source: str = "campinas") -> Path:
    history = read_history(DATA / f"{source}.csv")
    wanted = np.arange(clock.current_hour() - hours, clock.current_hour()) + 1
    whole_years = len(history) // YEAR * YEAR
    table = pd.DataFrame(history.values[(wanted - history.start) % whole_years], columns=list(VARIABLES))
    table.insert(0, "time", np.datetime_as_string(to_datetime64(wanted), timezone="UTC"))
    table.to_csv(path, index=False)
    return path


@contextmanager
def stand_ins(key: str | None = None) -> Iterator[Any]:
    """Point this process and its children at the tests' loopback services. Give the one for Open-Meteo."""
    weather, open_meteo, iem = (import_module(f"tests.standins.{name}") for name in ("weather", "open_meteo", "iem"))
    series = weather.Weather(DATA.parent)
    with open_meteo.OpenMeteo(series, key=key) as first, iem.Iem(series) as second:
        os.environ.update(first.environment | second.environment)
        yield first


def relabel_backtests_as_live(db: Path) -> None:
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("UPDATE runs SET kind = 'live'; UPDATE forecasts SET made_at = issued * 3600")


def cloned(one: Path, count: int) -> Path:
    db = Path(shutil.copy(one, one.with_name(f"{one.stem}-{count}.db")))
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("ATTACH ? AS one", [str(one)])
        tables = [name for (name,) in connection.execute("SELECT name FROM one.sqlite_master WHERE type = 'table'")]
        for table in tables:
            names = [column[1] for column in connection.execute(f"PRAGMA table_info({table})")]
            if table == "sites" or (_OWN_IDS - {"id"}) & {*names}:
                shifted = {key: f"{key} + 1000000 * :clone" for key in _OWN_IDS}
                shifted |= {"name": "name || :clone"} if table == "sites" else {}
                values = ", ".join(shifted.get(name, f'"{name}"') for name in names)
                clones = [{"clone": clone} for clone in range(1, count)]
                connection.executemany(f"INSERT INTO main.{table} SELECT {values} FROM one.{table}", clones)
    return db


def ago(hours: int) -> str:
    return iso(clock.current_hour() - hours)
