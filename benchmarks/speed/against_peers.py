"""Training, forecasting and backtesting, with guidance and without, beside N-HiTS and Chronos-2."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import DATA, markdown, neural_models
from benchmarks.speed.stores import fetched_site, with_new_reading
from benchmarks.speed.timing import Cost, command, measure

SCRIPTS = Path(__file__).parents[1] / "peers"
PYTHON = os.environ.get("PEERS_PYTHON", SCRIPTS.parents[1] / ".peers" / "bin" / "python")
CHICAGO, UNTIL = DATA / "chicago.csv", "2024-08-25T00:00Z"
A_WEEK_ON = "2024-09-08T00:00Z", "2024-09-15T00:00Z"  # a week that is trained on, not one that is held out


def tables(folder: Path) -> Iterator[str]:
    chicago = _imported(folder, "chicago", 41.96, -87.932)
    budva, new_york = _imported(folder, "budva", 42.29, 18.84), _imported(folder, "new_york", 40.779, -73.88)
    yield markdown(["Training", "Time, memory", "Times faster than N-HiTS"], _training(budva, chicago))
    yield markdown(
        ["Forecasting", "Time, memory", "Times faster than Chronos-2"], _forecasting(folder, new_york, chicago)
    )


def _imported(folder: Path, name: str, latitude: float, longitude: float) -> Path:
    db = folder / f"{name}.db"
    command(db, "import", DATA / f"{name}.csv", "--site", name, "--lat", latitude, "--lon", longitude)
    if (guidance := DATA / f"{name}.guidance.csv.gz").exists():
        command(db, "import", guidance, "--guidance")
    return db


def _training(budva: Path, chicago: Path) -> Iterator[list[object]]:
    nhits = measure(PYTHON, SCRIPTS / "nhits.py", CHICAGO, UNTIL, rounds=2)

    def row(name: str, cost: Cost) -> list[object]:
        return [name, cost, f"{nhits.seconds / cost.seconds:.1f}"]

    yield row("N-HiTS, Chicago", nhits)
    for model in ("auto", "dual"):
        yield row(f"`{model}`, Budva with six weather models", command(budva, "train", "--model", model, rounds=2))
    for model in ("auto", *neural_models()):
        yield row(f"`{model}`, Chicago", command(chicago, "train", "--model", model, "--until", UNTIL))
    command(chicago, "train", "--model", "dual", "--until", A_WEEK_ON[0])
    yield row(
        "`dual --update`, a week", command(chicago, "train", "--model", "dual", "--update", "--until", A_WEEK_ON[1])
    )


def _forecasting(folder: Path, new_york: Path, chicago: Path) -> Iterator[list[object]]:
    chronos = measure(PYTHON, SCRIPTS / "chronos2.py", CHICAGO, 0, rounds=3)
    yield ["Chronos-2, loading and one forecast", chronos, "1.0"]
    live = fetched_site(folder, "two months")
    for model in ("auto", "dual"):
        cost = with_new_reading(live, "forecast", "--offline", "--model", model, rounds=4)
        yield [f"`forecast --offline`, `{model}`, a new reading", cost, f"{chronos.seconds / cost.seconds:.1f}"]
    cost = command(live, "forecast", "--offline", rounds=4)
    yield ["`forecast --offline`, `auto`, nothing new", cost, f"{chronos.seconds / cost.seconds:.1f}"]

    each = float(measure(PYTHON, SCRIPTS / "chronos2.py", CHICAGO, 32).last_line)
    yield ["Chronos-2, each further forecast in a batch of 32", f"{1000 * each:.0f} ms", "1.0"]
    for name, db, start, end in (
        ("New York, with guidance", new_york, "2024-02-26T00:00Z", "2025-02-24T23:00Z"),
        ("Chicago", chicago, UNTIL, "2025-08-24T23:00Z"),
    ):
        cost = command(db, "backtest", "--from", start, "--to", end, "--every", 1)
        yield [f"`backtest` of 8,760 forecasts, {name}", cost, f"{each * 8760 / cost.seconds:.0f}"]
