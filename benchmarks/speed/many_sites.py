"""Runs over many fetched sites, each with a new reading."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.protocol import markdown
from benchmarks.speed.stores import LIBRARIES, cloned, fetched_site, with_new_reading
from benchmarks.speed.timing import call, command, python


def tables(folder: Path) -> Iterator[str]:
    libraries = python(LIBRARIES, rounds=7)
    many = cloned(fetched_site(folder, "two months"), 200)
    command(many, "daily", "--offline")
    costs = [
        ("`daily --offline`, 200 sites", 200, with_new_reading(many, "daily", "--offline")),
        ("`hourly --offline`, 200 sites", 200, with_new_reading(many, "hourly", "--offline")),
        ("the same with nothing new, Python call", 200, call(many, "hourly(offline=True)")),
        ("`status`, 200 sites", 200, command(many, "status")),
        (
            "`export forecasts --latest --all-sites`, 200 sites",
            200,
            command(many, "export", "forecasts", "--latest", "--all-sites"),
        ),
    ]
    for age in ("two months", "five years"):
        few = cloned(fetched_site(folder, age), 20)
        command(few, "daily", "--offline")
        costs.append(
            (f"`daily --offline`, 20 sites of {age}", 20, with_new_reading(few, "daily", "--offline", rounds=2))
        )
    rows = [
        [name, cost, f"{1000 * cost.seconds / count:.0f} ms", cost.seconds / count / libraries.seconds]
        for name, count, cost in costs
    ]
    yield markdown(
        ["Command", "Time, memory", "A site", f"Share of importing the libraries ({libraries.seconds:.2f} s)"], rows
    )
