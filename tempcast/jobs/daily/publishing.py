"""The daily run with its alerts and files. This is what the command and the Python API call."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from tempcast.archive.workspace import Workspace
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.jobs.daily.alerting import Destination, Message
from tempcast.jobs.daily.day import Day, Trouble
from tempcast.jobs.daily.run import run_day
from tempcast.jobs.overview import Latest, overview
from tempcast.jobs.train import DEFAULT_HOURS
from tempcast.parallel.workers import Workers
from tempcast.reports import phrases
from tempcast.reports.data.site_json import json_name, render_json
from tempcast.reports.delivery import alert_urls
from tempcast.reports.files import replacing
from tempcast.reports.terminal.run import few
from tempcast.reports.verdict import drift_warnings
from tempcast.results.verification import Verification
from tempcast.store import sites

if TYPE_CHECKING:
    from tempcast.reports.html.index import IndexRow

log = logging.getLogger(__name__)


def daily(
    workspace: Workspace,
    site: str | None = None,
    *,
    hours: int = DEFAULT_HOURS,
    offline: bool = False,
    pages: bool = True,
    workers: Workers | None = None,
) -> Day:
    """Run the day for one site or for all. A site's or a model's failure is listed in the result, not raised."""
    return run_day(workspace, _Publisher(workspace, pages), site, hours, workers or Workers(), offline=offline)


@dataclass(frozen=True)
class _Publisher:
    workspace: Workspace
    pages: bool

    def destinations(self, day: Day) -> Sequence[Destination]:
        urls = alert_urls(self.workspace.settings)
        for url in urls:  # a mistyped one should show now, not on the night of the first frost
            day.attempt(None, "alert", url.service)
        return urls

    def weather_alert(self, latest: Latest, peaks: list[Peak]) -> Message:
        site, unit = latest.site, self.workspace.settings.unit
        risks = " and ".join(dict.fromkeys("frost" if peak.kind == "low" else "heat" for peak in peaks))
        # A message may be read the next morning, so it names dates and never "tonight".
        lines = [phrases.headline(peak, site, unit) for peak in peaks]
        made = f"Forecast by {latest.forecast.run.model}, {latest.made:%a %H:%M %Z}."
        return Message(f"{risks.capitalize()} risk at {site.name}", "\n".join([*lines, *latest.summary.notes, made]))

    def trouble_alert(self, troubles: list[Trouble]) -> Message:
        return Message("tempcast daily failed in part", "\n".join(few([str(trouble) for trouble in troubles])))

    def write_forecast(self, latest: Latest) -> None:
        self._write(json_name(latest.site), render_json(latest))

    def warn_of_drift(self, verification: Verification) -> None:
        for warning in drift_warnings(verification, self.workspace.settings.unit):
            log.warning("%s: %s", verification.site.name, warning)

    def write_pages(self, day: Day) -> None:
        if not self.pages:
            return
        from tempcast.reports.html.index import INDEX, render_index

        shown = track([each.site for each in day.sites.values()], "Writing pages")
        lines = [line for site in shown if (line := day.attempt(site, "report", partial(self._write_page, site)))]
        if len(day.sites) == len(sites.every(self.workspace.db)):  # or the index would lose the other sites
            unit = self.workspace.settings.unit
            day.attempt(None, "report", lambda: self._write(INDEX, "".join(render_index(lines, unit))))

    def _write_page(self, site: Site) -> IndexRow:
        from tempcast.reports.html.index import index_row, page_name
        from tempcast.reports.html.page import render_page

        shown = overview(self.workspace, site.name)
        self._write(page_name(site), render_page(shown, self.workspace.settings.unit))
        return index_row(shown)

    def _write(self, name: str, text: str) -> None:
        """A file that is already right is left alone, so that whatever watches or syncs it sees no change."""
        path = self.workspace.settings.reports_folder / name
        self.workspace.protect(path)
        if not (path.is_file() and path.read_bytes() == text.encode()):
            with replacing(path) as stream:
                stream.write(text)
