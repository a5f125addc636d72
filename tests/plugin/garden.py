"""The source in the first release's manual, which has to keep working."""

import numpy as np

from tempcast.core import clock
from tempcast.core.history import History
from tempcast.core.site import Origin
from tempcast.plugin import Chunk, SourceSpec, hookimpl

asked_since = []


@hookimpl
def register_sources(register):
    register(SourceSpec("garden", "The garden's logger.", f"{__name__}:Garden"))


def read_logger(since):
    asked_since.append(since)
    hours = list(range(since, clock.current_hour() + 1))
    return hours, [10 + hour % 24 / 2 for hour in hours]


class Garden:
    terms = "Readings from the garden's own logger."
    delayed = False

    def fetch(self, request):
        hours, t2m = read_logger(since=request.memo.get("last", request.start))
        yield Chunk(
            History.of(np.array(hours), {"t2m": np.array(t2m)}),
            origin=Origin("thermometer", "the garden logger"),
            memo={"last": hours[-1]},
        )
