"""`daily` over many trained sites."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE, ago, cloned, relabel_backtests_as_live, write_history
from benchmarks.speed.timing import call, command
from tempcast.core.clock import DAY, YEAR

MODELS = ("auto", "persistence", "climatology")


def tables(folder: Path) -> Iterator[str]:
    one = _site(folder)
    hundred, thousand = (cloned(one, count) for count in (100, 1000))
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
