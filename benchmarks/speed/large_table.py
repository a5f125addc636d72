"""`tempcast import` in a fresh process: ten years of 5-minute readings, one row, and inputs past each limit."""

import gzip
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE
from benchmarks.speed.timing import command, measure, python

ROWS = 1_051_920
ROUNDS = 3
TEMPCAST = Path(sys.executable).with_name("tempcast")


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

    store = folder / "small.db"
    path.write_text("time,Temp (°F)\n2024-01-01T00:00Z,30\n", "utf-8")
    command(store, "import", path, *PLACE)
    piped = measure("sh", "-c", 'echo 2024-01-01T00:10Z,29 | "$0" import - --db "$1"', TEMPCAST, store, rounds=ROUNDS)
    yield markdown(["`import pandas` alone", "`import -` of one row"], [[python("import pandas", ROUNDS), piped]])

    # The shell turns the expected refusal into success, and prints it as the last line.
    capped = 'ulimit -v 1000000; "$0" import "$1" --db "$2" 2>&1 | grep "past the limit"'
    refusals = [[name, measure("sh", "-c", capped, TEMPCAST, file, store)] for name, file in past_the_limits(folder)]
    yield markdown(["Past a limit, with 1 GB of memory", "Refused in"], refusals)


def past_the_limits(folder: Path) -> Iterator[tuple[str, Path]]:
    path, row = folder / "too much", b"2024-01-01T00:00Z,1\n"
    with path.open("wb") as plain:
        plain.truncate(600 * 10**6)
    yield "600 MB", path
    with gzip.open(path, "wb", compresslevel=1) as packed:
        packed.writelines([row * 50_000] * 600)
    yield "600 MB in a gzip", path
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as member,
    ):
        member.writelines([row * 50_000] * 600)
    yield "600 MB in a zip", path
    path.write_bytes(b"time" + b",x" * 10**6 + b"\n" + (row.strip() + b",1" * 10**6 + b"\n") * 20)
    yield "A million columns", path
    path.write_bytes((b"Title: east\ntime,t2m\n" + row) * 50_000)
    yield "50,000 joined exports", path
