"""`verify` and `report` on five and on fifty years of five models."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE, ago, relabel_backtests_as_live, write_history
from benchmarks.speed.timing import call, command, python
from tempcast.core.clock import YEAR

MODELS = ("auto", "local", "td-lstm", "persistence", "climatology")


def tables(folder: Path) -> Iterator[str]:
    five, fifty = (_store(folder, years) for years in (5, 50))
    pandas = python("import pandas", rounds=5)
    rows: list[list[object]] = [['`python -c "import pandas"`', pandas, "1.0", ""]]
    for name, method in (
        ("verify", "verify()"),
        ("verify --by lead", "verify(by='lead')"),
        ("report", "report()"),
        ("export forecasts", "export('forecasts')"),
    ):
        cost = command(five, *name.split(), rounds=3)
        both = f"{cost} ({call(five, method).seconds:.2f} s)"
        larger = command(fifty, *name.split(), *["--out", folder / "all.csv"] * name.startswith("export"))
        rows.append([f"`{name}`", both, f"{cost.seconds / pandas.seconds:.1f}", larger])
    yield markdown(["Command (Python call)", "5 years", "Times importing pandas", "50 years"], rows)


def _store(folder: Path, years: int) -> Path:
    """Backtests, relabelled as the live record."""
    db = folder / f"{years}.db"
    command(db, "import", write_history(folder / "history.csv", (years + 2) * YEAR), *PLACE)
    command(db, "backtest", "--from", ago(years * YEAR), "--every", 24, *(f"--model={model}" for model in MODELS))
    relabel_backtests_as_live(db)
    command(db, "forecast", "--offline")
    return db
