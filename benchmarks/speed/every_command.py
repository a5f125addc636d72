"""Every command and its Python call, on a young and an old site that were fetched with the defaults."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import (
    AGES,
    LIBRARIES,
    PLACE,
    ago,
    fetched_site,
    stand_ins,
    with_new_reading,
    write_history,
)
from benchmarks.speed.timing import call, command, python
from tempcast.core.clock import DAY, YEAR


def tables(folder: Path) -> Iterator[str]:
    yield markdown(["Whole process", *(f"{age.capitalize()} (times the import)" for age in AGES)], _start_up(folder))
    columns = [dict(_on_a_site(fetched_site(folder, age))) for age in AGES]
    rows = ([f"`{name}`", *(column[name] for column in columns)] for name in columns[0])
    yield markdown(["Command (Python call)", *map(str.capitalize, AGES)], rows)
    yield markdown(["Command (Python call)", "Time, memory"], _on_a_new_store(folder))


def _start_up(folder: Path) -> Iterator[list[object]]:
    stores, libraries = [fetched_site(folder, age) for age in AGES], python(LIBRARIES, rounds=9)
    yield [f'`python -c "{LIBRARIES}"`', libraries, ""]
    for name, case, measure in (
        ("forecast", "nothing new", command),
        ("forecast", "a new reading", with_new_reading),
        ("hourly", "nothing new", command),
        ("hourly", "a new reading", with_new_reading),
        ("daily", "a new reading", with_new_reading),
    ):
        costs = [measure(db, name, "--offline", rounds=5) for db in stores]
        yield [f"`{name} --offline`, {case}", *(f"{cost} ({cost.seconds / libraries.seconds:.2f})" for cost in costs)]


def _on_a_site(db: Path) -> Iterator[tuple[str, str]]:
    start = ago(30 * DAY)
    for name, arguments, method in (
        ("train", [], "train()"),
        ("forecast --offline", [], "forecast(offline=True)"),
        ("forecast --offline --hours 168", [], "forecast(offline=True, hours=168)"),
        ("backtest", ["--from", start], f"backtest(start={start!r})"),
        ("verify", [], "verify()"),
        ("report", [], "report()"),
        ("export history", [], "export('history')"),
        ("export forecasts", [], "export('forecasts')"),
        ("export scenarios", [], "export('scenarios')"),
        ("status", [], "status()"),
        ("sites", [], "sites()"),
        ("train --model dual", [], "train('dual')"),
        ("explain", [], "explain()"),
    ):
        yield name, _both(db, [*name.split(), *arguments], method)


def _on_a_new_store(folder: Path) -> Iterator[tuple[str, str]]:
    db, page, table = folder / "new.db", folder / "demo.html", write_history(folder / "history.csv", 10 * YEAR)
    yield "`--help`", str(command(db, "--help", rounds=7))
    yield "`models`", _both(db, ["models"], "models()")
    yield "`schedule`", _both(db, ["schedule"], "schedule()")
    yield "`demo`", _both(db, ["demo", "--out", page], f"demo({str(page)!r})")
    yield (
        "`import` of ten years",
        _both(db, ["import", table, *PLACE], f"import_files({str(table)!r}, 'here', lat=-22.9, lon=-47.1)"),
    )
    fetched = fetched_site(folder, "two months")
    with stand_ins():
        yield "`fetch` with nothing new", _both(fetched, ["fetch"], "fetch()")


def _both(db: Path, arguments: list[object], method: str) -> str:
    """The command, and the Python call on a copy of the store as it was before."""
    twin = db.with_name(f"twin of {db.name}")
    if db.exists():
        shutil.copy(db, twin)
    return f"{command(db, *arguments)} ({call(twin, method).seconds:.2f} s)"
