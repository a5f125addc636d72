"""Guidance from a server of your own, which answers $WRF_URL?lat=..&lon=.. with its newest run:

{"run": "2026-03-10T00:00", "time": ["2026-03-10T01:00", ...], "t2m": [3.2, ...], "cloud": [80, ...]}

Times are whole UTC hours. The fields are named and measured as in FIELDS, and only t2m is required.
"""

import os
from collections.abc import Iterator

import httpx
import numpy as np

from tempcast.core import clock
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.plugin import Chunk, Request, Unavailable

CREDIT = "Forecasts from our own WRF runs"


class Wrf:
    terms = f"{CREDIT}, for use on the farm."
    delayed = False  # True for an archive of past forecasts

    def fetch(self, request: Request) -> Iterator[Chunk]:
        if not (url := os.environ.get("WRF_URL")):
            return
        place = {"lat": request.site.latitude, "lon": request.site.longitude}
        try:
            reply = httpx.get(url, params=place).raise_for_status().json()
        except (httpx.HTTPError, ValueError) as error:
            raise Unavailable(f"The WRF server did not deliver ({type(error).__name__}). Check WRF_URL.") from None
        if reply["run"] == request.memo.get("run"):
            return  # stored again, an old run would pass for a new one
        valid = np.array(reply["time"], "datetime64[h]").astype(np.int64)
        values = np.array([reply.get(field, [None] * len(valid)) for field in FIELDS], float).T
        # It counts as known from now, not from the run's start, so that no backtest sees it too early.
        guidance = Guidance(("wrf",), np.zeros_like(valid), np.full_like(valid, clock.now()), valid, values)
        yield Chunk(guidance=guidance, memo={"run": reply["run"]}, credit=CREDIT)
