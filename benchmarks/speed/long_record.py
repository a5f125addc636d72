"""`verify` and `report` on five and on fifty years of five models, and `daily` on two months and on five years."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE, ago, cloned, relabel_backtests_as_live, write_history
from benchmarks.speed.timing import Cost, call, command, python
from tempcast.core.clock import DAY, HOUR, YEAR
from tempcast.core.forecast import REFERENCES
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.store import guidance, history, sites
from tempcast.store.database import open_store

MODELS = ("auto", "local", "td-lstm", "persistence", "climatology")
WEATHER_MODELS = tuple("abcdef")
SITES = 21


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
    yield _daily_table(folder)


def _daily_table(folder: Path) -> str:
    """What each site adds to `daily --offline` with pages, when it has a new reading."""
    libraries = python("import numpy, pydantic, rich.table, sqlite3, typer", rounds=5)
    rows: list[list[object]] = []
    for name, hours in (("Two months", 61 * DAY), ("Five years", 5 * YEAR)):
        one = _guided_store(folder, hours)
        (first_of_many, many), (first, alone) = (_daily(db) for db in (cloned(one, SITES), one))
        each, at_first = (
            (more.seconds - less.seconds) / (SITES - 1) for more, less in ((many, alone), (first_of_many, first))
        )
        rows.append([name, f"{1000 * each:.0f} ms", each / libraries.seconds, f"{at_first:.2f} s"])
    return markdown(["Live record", "A site", "Share of importing the libraries", "A site's first run"], rows)


def _daily(db: Path) -> tuple[Cost, Cost]:
    """The first run, which adds up the whole record, and the quickest of three later ones."""
    costs = []
    for _ in range(4):
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute("UPDATE history SET t2m = t2m + 0.1 WHERE hour = (SELECT max(hour) FROM history)")
        costs.append(command(db, "daily", "--offline"))
    return costs[0], min(costs[1:])


def _guided_store(folder: Path, hours: int) -> Path:
    """The default models, and a week of guidance a day from each weather model: the readings, with made-up errors."""
    db = folder / f"guided-{hours}.db"
    command(db, "import", write_history(folder / "history.csv", hours + YEAR), *PLACE)
    with open_store(db) as store:
        [site], random = sites.every(store), np.random.default_rng(0)
        readings = history.load(store, site)
        runs = np.arange(readings.end - 4, readings.start, -DAY)
        valid = runs[:, None] + np.arange(1, 7 * DAY + 1)
        truth = np.interp(
            np.where(valid > readings.end, valid - 7 * DAY, valid),
            readings.observed,
            readings.t2m_at(readings.observed),
        )
        for model in WEATHER_MODELS:
            values = random.uniform(0, 10, (valid.size, len(FIELDS)))
            values[:, 0] = (truth + random.normal(size=(len(runs), 1)) + random.normal(0, 0.3, valid.shape)).ravel()
            known_at = HOUR * runs.repeat(valid.shape[1])
            guidance.save(store, site, Guidance((model,), np.zeros(valid.size, int), known_at, valid.ravel(), values))
    models = [f"--model={model}" for model in ("auto", *REFERENCES)]
    command(db, "backtest", "--from", ago(hours), "--every", DAY, *models)
    relabel_backtests_as_live(db)
    command(db, "train", *models)
    return db


def _store(folder: Path, years: int) -> Path:
    """Backtests, relabelled as the live record."""
    db = folder / f"{years}.db"
    command(db, "import", write_history(folder / "history.csv", (years + 2) * YEAR), *PLACE)
    command(db, "backtest", "--from", ago(years * YEAR), "--every", 24, *(f"--model={model}" for model in MODELS))
    relabel_backtests_as_live(db)
    command(db, "forecast", "--offline")
    return db
