"""`daily` over many trained sites."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE, ago, relabel_backtests_as_live, write_history
from benchmarks.speed.timing import call, command
from tempcast.core.clock import DAY, YEAR

MODELS = ("auto", "persistence", "climatology")
# For each table, the columns that a clone must shift to keep its own rows apart.
KEYS = {
    "sites": ["id"],
    "history": ["site_id"],
    "versions": ["id", "site_id"],
    "weights": ["version_id"],
    "runs": ["id", "site_id"],
    "forecasts": ["id", "run_id", "version_id"],
    "extremes": ["forecast_id"],
}


def tables(folder: Path) -> Iterator[str]:
    one = _site(folder)
    hundred, thousand = (_cloned(one, count) for count in (100, 1000))
    twin = Path(shutil.copy(hundred, folder / "twin.db"))
    alone = command(one, "forecast", "--offline", rounds=3)
    rows: list[list[object]] = [["`forecast --offline`, one site", alone, "", ""]]
    for name, count, cost in (
        ("`daily --offline --no-pages`, 100 sites", 100, command(hundred, "daily", "--offline", "--no-pages")),
        ("the same, Python call", 100, call(twin, "daily(offline=True, pages=False)")),
        ("`daily --offline --no-pages`, 1,000 sites", 1000, command(thousand, "daily", "--offline", "--no-pages")),
        ("`report --all-sites`, 100 sites", 100, command(hundred, "report", "--all-sites")),
        ("`status`, 1,000 sites", 1000, command(thousand, "status")),
        ("`sites`, 1,000 sites", 1000, command(thousand, "sites")),
        (
            "`export forecasts --latest --all-sites`, 1,000 sites",
            1000,
            command(thousand, "export", "forecasts", "--latest", "--all-sites"),
        ),
    ):
        each = cost.seconds / count
        rows.append([name, cost, f"{1000 * each:.1f} ms", each / alone.seconds])
    yield markdown(["Command", "Time, memory", "A site", "Share of one `forecast`"], rows)


def _site(folder: Path) -> Path:
    """A year of history, three trained models, and two months of their daily forecasts."""
    db, models = folder / "one.db", [f"--model={model}" for model in MODELS]
    command(db, "import", write_history(folder / "history.csv", YEAR), *PLACE)
    command(db, "train", *models)
    command(db, "backtest", "--from", ago(61 * DAY), "--every", DAY, *models)
    relabel_backtests_as_live(db)
    return db


def _cloned(one: Path, count: int) -> Path:
    db = Path(shutil.copy(one, one.with_name(f"{count}.db")))
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("ATTACH ? AS one", [str(one)])
        for table, keys in KEYS.items():
            names = [column[1] for column in connection.execute(f"PRAGMA table_info({table})")]
            shifted = {key: f"{key} + 1000 * :clone" for key in keys} | {"name": "name || :clone"}
            values = ", ".join(shifted.get(name, f'"{name}"') for name in names)
            clones = [{"clone": clone} for clone in range(1, count)]
            connection.executemany(f"INSERT INTO main.{table} SELECT {values} FROM one.{table}", clones)
    return db
