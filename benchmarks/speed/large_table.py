"""Ten years of 5-minute readings: `tempcast import` against `pandas.read_csv`, each in a fresh process."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE
from benchmarks.speed.timing import command, python

ROWS = 1_051_920
ROUNDS = 3


def write_readings(path: Path, time_format: str, *, all_variables: bool) -> None:
    random = np.random.default_rng(0)
    days = np.arange(ROWS) / 288
    t2m = 10 - 10 * np.cos(2 * np.pi * days / 365.25) - 4 * np.cos(2 * np.pi * days) + random.normal(0, 0.3, ROWS)
    table = pd.DataFrame({"time": pd.date_range("2014-01-01", periods=ROWS, freq="5min").strftime(time_format)})
    table["t2m"] = t2m
    if all_variables:
        table["d2m"], table["sp"] = t2m - 3, random.normal(1000, 1, ROWS)
        table["u10"], table["v10"] = random.normal(0, 3, (2, ROWS))
        table["tp"] = 0.2 * (random.random(ROWS) < 0.02)
    table.round(2).to_csv(path, index=False)


def tables(folder: Path) -> Iterator[str]:
    path, rows = folder / "readings.csv", []
    for name, time_format, all_variables, options in (
        ("UTC, six variables", "%Y-%m-%dT%H:%M:%SZ", True, []),
        ("UTC, temperature", "%Y-%m-%dT%H:%M:%SZ", False, []),
        ("no zone, temperature", "%Y-%m-%d %H:%M:%S", False, ["--tz", "+01:00"]),
    ):
        write_readings(path, time_format, all_variables=all_variables)
        theirs = python(f"import pandas; pandas.read_csv({str(path)!r}, parse_dates=['time'])", ROUNDS)
        ours = min(command(folder / f"{name} {round}.db", "import", path, *PLACE, *options) for round in range(ROUNDS))
        rows.append([name, theirs, ours, f"{ours.seconds / theirs.seconds:.1f}"])
    yield markdown([f"{ROWS:,} rows", "`pandas.read_csv`", "`import`", "Ratio"], rows)
