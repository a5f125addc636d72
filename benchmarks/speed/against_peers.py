"""Training, forecasting and backtesting on Chicago, beside N-HiTS and Chronos-2."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import DATA, markdown, neural_models
from benchmarks.speed.stores import PLACE, write_history
from benchmarks.speed.timing import Cost, call, command, measure, python
from tempcast.core.clock import YEAR

SCRIPTS = Path(__file__).parents[1] / "peers"
PYTHON = os.environ.get("PEERS_PYTHON", SCRIPTS.parents[1] / ".peers" / "bin" / "python")
CHICAGO, UNTIL = DATA / "chicago.csv", "2024-08-25T00:00Z"
A_WEEK_ON = "2024-09-08T00:00Z", "2024-09-15T00:00Z"  # a week that is trained on, not one that is held out
_START_UP = "import gc, os; gc.disable(); import tempcast.cli.app, tempcast.jobs.train, torch; os._exit(0)"


def tables(folder: Path) -> Iterator[str]:
    db = folder / "chicago.db"
    command(db, "import", CHICAGO, "--site", "chicago", "--lat", 41.96, "--lon", -87.932)
    yield markdown(["Training", "Time, memory", "Times faster than N-HiTS"], _training(db))
    yield markdown(["Forecasting", "Time, memory", "Times faster than Chronos-2"], _forecasting(folder, db))


def _training(db: Path) -> Iterator[list[object]]:
    nhits = measure(PYTHON, SCRIPTS / "nhits.py", CHICAGO, UNTIL, rounds=2)

    def row(name: str, cost: Cost) -> list[object]:
        return [name, cost, f"{nhits.seconds / cost.seconds:.1f}"]

    yield row("N-HiTS", nhits)
    for model in ("auto", *neural_models()):
        rounds = 2 if model in ("auto", "dual") else 1
        yield row(f"`{model}`", command(db, "train", "--model", model, "--until", UNTIL, rounds=rounds))
    yield row(
        "`dual`, paper recipe", command(db, "train", "--model", "dual", "--until", UNTIL, "--set", "recipe=paper")
    )

    yield row("`dual`, Python call", call(db, f"train('dual', until={A_WEEK_ON[0]!r})"))
    update = ("train", "--model", "dual", "--update", "--until", A_WEEK_ON[1])
    yield row("`dual --update`, a week", min(command(_copy(db), *update) for _ in range(3)))
    yield row("the same, Python call", call(_copy(db), f"train('dual', update=True, until={A_WEEK_ON[1]!r})"))
    yield row("only loading tempcast and torch", python(_START_UP, rounds=3))


def _copy(db: Path) -> Path:
    return Path(shutil.copy(db, db.with_name("copy.db")))


def _forecasting(folder: Path, db: Path) -> Iterator[list[object]]:
    chronos = measure(PYTHON, SCRIPTS / "chronos2.py", CHICAGO, 0, rounds=3)
    yield ["Chronos-2, loading and one forecast", chronos, "1.0"]
    live = folder / "live.db"
    command(live, "import", write_history(folder / "live.csv", 3 * YEAR, "chicago"), *PLACE)
    for model in ("auto", "dual"):
        command(live, "train", "--model", model)
        cost = command(live, "forecast", "--offline", "--model", model, rounds=3)
        yield [f"`forecast --offline`, `{model}`", cost, f"{chronos.seconds / cost.seconds:.1f}"]

    each = float(measure(PYTHON, SCRIPTS / "chronos2.py", CHICAGO, 32).last_line)
    yield ["Chronos-2, each further forecast in a batch of 32", f"{1000 * each:.0f} ms", "1.0"]
    cost = command(db, "backtest", "--from", UNTIL, "--to", "2025-08-24T23:00Z", "--every", 1)
    yield ["`backtest` of `auto`, 8,760 forecasts", cost, f"{each * 8760 / cost.seconds:.0f}"]
    guided = folder / "new_york.db"
    command(guided, "import", DATA / "new_york.csv", "--site", "new_york", "--lat", 40.779, "--lon", -73.88)
    command(guided, "import", DATA / "new_york.guidance.csv.gz", "--guidance")
    cost = command(guided, "backtest", "--from", "2024-02-26T00:00Z", "--to", "2025-02-24T23:00Z", "--every", 1)
    yield ["the same at New York, with guidance", cost, f"{each * 8760 / cost.seconds:.0f}"]
