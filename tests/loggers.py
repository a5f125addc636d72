"""Sites whose thermometer logs Chicago's weather, for tests that run on a clock stopped at NOW."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

from tests.standins.weather import Weather

NOW = pd.Timestamp("2026-01-20T18:20Z")  # just after noon in Chicago
LATITUDE, LONGITUDE = 41.98, -87.9


def program(*arguments, tick=False):
    """The command line as a process of its own, whose clock starts at NOW. Dask needs one that ticks."""
    travel = f"time_machine.travel({NOW.timestamp()}, tick={tick}).start()"
    return [sys.executable, "-c", f"import time_machine, tempcast.cli; {travel}; tempcast.cli.main()", *arguments]


def log(shared, path, *, end=NOW, days=30, warmer=0):
    times = pd.date_range(end=end.floor("h"), periods=days * 24, freq="h")
    t2m = Weather(shared).truth(times.as_unit("s").asi8 // 3600, LONGITUDE).t2m + warmer
    pd.DataFrame({"time": times.strftime("%Y-%m-%dT%H:%M:%SZ"), "t2m": t2m.round(1)}).to_csv(path, index=False)
    return Path(path)


def add_site(cli, shared, name="orchard", **how):
    cli("import", log(shared, "readings.csv", **how), "--site", name, "--lat", LATITUDE, "--lon", LONGITUDE)


def query(sql, store="store.db"):
    with closing(sqlite3.connect(store)) as connection, connection:
        return connection.execute(sql).fetchall()


def everything(store="store.db"):
    """Every row, and every report with the time at which it was written."""
    tables = [name for (name,) in query("SELECT name FROM sqlite_master WHERE type = 'table'", store)]
    files = Path(f"{Path(store).stem}-reports").glob("*")
    return (
        {name: query(f'SELECT * FROM "{name}"', store) for name in tables},
        {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in files},
    )


def stored_forecasts(store="store.db"):
    return query(
        "SELECT name, model, kind, issued, curves FROM forecasts JOIN runs ON runs.id = run_id"
        " JOIN sites ON sites.id = site_id ORDER BY 1, 2, 3, 4",
        store,
    )
