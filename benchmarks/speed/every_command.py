"""Every command and its Python call, on stores of 1, 10 and 80 years."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import PLACE, ago, stand_ins, write_history
from benchmarks.speed.timing import call, command, python
from tempcast.core.clock import DAY, YEAR

YEARS = (1, 10, 80)


def tables(folder: Path) -> Iterator[str]:
    columns = [dict(_on_a_store(folder, years)) for years in YEARS]
    headers = ["Command (Python call)", *(f"{years} year{'s' * (years > 1)}" for years in YEARS)]
    yield markdown(headers, ([f"`{name}`", *(column[name] for column in columns)] for name in columns[0]))
    yield markdown(["Command (Python call)", "Time, memory"], _without_a_store(folder))


def _on_a_store(folder: Path, years: int) -> Iterator[tuple[str, str]]:
    db, table = folder / f"{years}.db", write_history(folder / "history.csv", years * YEAR)
    start = ago(90 * DAY)
    for name, arguments, method in (
        ("import", [table, *PLACE], f"import_files({str(table)!r}, 'here', lat=-22.9, lon=-47.1)"),
        ("train", [], "train()"),
        ("train --model dual", [], "train('dual')"),
        ("forecast --offline", [], "forecast(offline=True)"),
        ("backtest", ["--from", start], f"backtest(start={start!r})"),
        ("verify --backtest", [], "verify(backtest=True)"),
        ("report --backtest", [], "report(backtest=True)"),
        ("export history", [], "export('history')"),
        ("export forecasts --backtest", [], "export('forecasts', backtest=True)"),
        ("daily --offline", [], "daily(offline=True)"),
        ("explain", [], "explain()"),
        ("status", [], "status()"),
        ("sites", [], "sites()"),
    ):
        twin = folder / f"twin-{years}.db"
        if db.exists():
            shutil.copy(db, twin)
        yield name, f"{command(db, *name.split(), *arguments)} ({call(twin, method).seconds:.2f} s)"


def _without_a_store(folder: Path) -> Iterator[tuple[str, str]]:
    db, twin, page = folder / "fetched.db", folder / "fetched-twin.db", folder / "demo.html"
    yield '`python -c "import typer, rich.table"`', str(python("import typer, rich.table", rounds=7))
    yield "`--help`", str(command(db, "--help", rounds=7))
    with stand_ins():
        for name, arguments, method in (
            ("`models`", ["models"], "models()"),
            ("`schedule`", ["schedule", "--time", "06:00"], "schedule()"),
            ("`demo`", ["demo", "--out", page], f"demo({str(page)!r})"),
            ("`fetch`, first, from loopback", ["fetch", "--lat", 38, "--lon", 114.5], None),
            ("`fetch` again", ["fetch"], "fetch()"),
            ("`train` on that site, with four weather models", ["train"], "train()"),
            ("`forecast --offline` on that site", ["forecast", "--offline"], "forecast(offline=True)"),
        ):
            if db.exists():
                shutil.copy(db, twin)
            yield name, f"{command(db, *arguments)}" + (f" ({call(twin, method).seconds:.2f} s)" if method else "")
