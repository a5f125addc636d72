"""The time and peak memory of one process."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# A process inherits its parent's peak memory, so each one is started by a launcher that has loaded nothing.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10)}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    last_line: str  # of what it printed

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(*command: object, rounds: int = 1) -> Cost:
    """The quickest of some rounds."""
    costs = []
    for _ in range(rounds):
        done = subprocess.run([sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr}")
        printed, _, usage = done.stdout.rstrip().rpartition("\n")
        seconds, megabytes = map(float, usage.split())
        costs.append(Cost(seconds, megabytes, printed.rstrip().rpartition("\n")[2]))
    return min(costs)


def python(code: str, rounds: int = 1) -> Cost:
    return measure(sys.executable, "-c", code, rounds=rounds)


def command(db: Path, *arguments: object, rounds: int = 1) -> Cost:
    return measure(Path(sys.executable).with_name("tempcast"), *arguments, "--db", db, rounds=rounds)


def call(db: Path, method: str) -> Cost:
    """One call of the Python API. Its seconds leave out `from tempcast import Tempcast`."""
    cost = python(
        f"import time; from tempcast import Tempcast; store = Tempcast({str(db)!r}); start = time.perf_counter()\n"
        f"store.{method}; print(time.perf_counter() - start)"
    )
    return Cost(float(cost.last_line), cost.megabytes, "")
