"""What a site with the default weather models takes from Open-Meteo's free quota, as the stand-in charges it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import time_machine

from benchmarks.protocol import markdown
from benchmarks.speed.stores import stand_ins
from tempcast.archive.workspace import open_workspace
from tempcast.ingest.fetch import fetch, refresh_all
from tempcast.settings import load_settings
from tempcast.store import guidance

# The second gets the costliest choice of models there is.
PLACES = {"Shijiazhuang": (38, 114.5), "Okanagan": (49.5, -119.6), "Munich": (48.1, 11.6)}
DAYS = 33  # three top-ups of past guidance, and a revision of the reanalysis


def tables(folder: Path) -> Iterator[str]:
    header = ["Site", "Models", "First fetch", "Its waiting, s", "A day with `daily`", "And with `hourly`"]
    yield markdown(header, [[name, *_measure(folder / f"{name}.db", *place)] for name, place in PLACES.items()])


def _measure(db: Path, latitude: float, longitude: float) -> list[float]:
    # The first second of a minute is the worst time to start.
    with (
        time_machine.travel(datetime(2027, 1, 4, 6, tzinfo=UTC), tick=False) as traveller,
        patch("time.sleep", side_effect=traveller.shift) as sleep,
        stand_ins() as service,
        open_workspace(load_settings(db=db)) as workspace,
    ):
        site = fetch(workspace, latitude=latitude, longitude=longitude).fetched[0].site
        figures = [len(guidance.load(workspace.db, site).models), round(service.weight)]
        figures.append(sum(call.args[0] for call in sleep.call_args_list))
        for looks in (0, 24):
            service.calls.clear()
            for _ in range(DAYS):
                for _ in range(looks):
                    traveller.shift(3600)
                    assert not refresh_all(workspace, [site], only_new=True).failed
                traveller.shift(3600 * (24 - looks))
                assert not refresh_all(workspace, [site]).failed
            figures.append(service.weight / DAYS)
    return figures
