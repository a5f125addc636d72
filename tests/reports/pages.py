"""Reading a page, and storing a forecast for one."""

import html
import re
from pathlib import Path

from tempcast.core.summary import Peak, Summary
from tempcast.store import forecasts


def text_of(path):
    body = Path(path).read_text("utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def issue(workspace, site, forecast, **details):
    """Store a forecast with the summary that its extremes imply."""
    fields = ["t2m", "q10", "q90", "hour", "threshold", "chance", "onset", "hours_beyond"]
    peaks = tuple(
        Peak(*row[["kind", "start", "end"]].tolist(), True, *row[fields].tolist()) for row in forecast.extremes
    )
    forecasts.save(workspace.db, site, forecast, Summary(peaks, **details))
