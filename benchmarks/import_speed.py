"""Ten years of 5-minute readings: `tempcast import` against `pandas.read_csv`, each in a fresh process.

python -m benchmarks.import_speed
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

ROWS = 1_051_920
ROUNDS = 3
BAR = 3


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


def measure(*arguments: str | Path) -> tuple[float, float, float]:
    """Wall-clock seconds, CPU seconds and peak megabytes of one Python process."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    cases = {
        "UTC, six variables": ("%Y-%m-%dT%H:%M:%SZ", True, []),
        "UTC, temperature": ("%Y-%m-%dT%H:%M:%SZ", False, []),
        "no zone, temperature": ("%Y-%m-%d %H:%M:%S", False, ["--tz", "+01:00"]),
    }
    print(f"{ROWS:,} rows, best of {ROUNDS}. The bar is {BAR} times pandas.")
    for name, (time_format, all_variables, options) in cases.items():
        with TemporaryDirectory() as folder:
            path = Path(folder) / "readings.csv"
            write_readings(path, time_format, all_variables=all_variables)
            baseline = f"import pandas; pandas.read_csv({str(path)!r}, parse_dates=['time'])"
            command = ["-m", "tempcast", "import", str(path), "--site", "a", "--lat", "50", "--lon", "10", *options]
            rounds = [
                (measure("-c", baseline), measure(*command, "--db", Path(folder) / f"{number}.db"))
                for number in range(ROUNDS)
            ]
        theirs, ours = np.min(rounds, axis=0)
        print(
            f"{name:<22} pandas {theirs[0]:.2f} s, import {ours[0]:.2f} s: {ours[0] / theirs[0]:.1f} times "
            f"({ours[1] / theirs[1]:.1f} in CPU time), {ours[2]:.0f} MB"
        )


if __name__ == "__main__":
    main()
