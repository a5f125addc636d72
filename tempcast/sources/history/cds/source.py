"""Which hours to order, and what to remember so that the next run carries on."""

import logging
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tempcast.core import clock
from tempcast.core.clock import DAY
from tempcast.core.errors import UsageError
from tempcast.core.libraries import require
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.coverage import REVISED_FOR, Coverage
from tempcast.sources.grid import GridImport, NoLandCell, read_grids
from tempcast.sources.grid.cells import Point
from tempcast.sources.grid.joining import CREDIT, LIBRARIES
from tempcast.sources.grid.rain import Total
from tempcast.sources.history.cds import orders
from tempcast.sources.history.cds.orders import GRIDDED, TIME_SERIES
from tempcast.sources.history.cds.service import JobFailed, NotYetAvailable, Service, StillQueued
from tempcast.sources.spans import Span

LONGEST_WAIT = 1800  # seconds for one job

_EARLIEST = clock.parse_hour("1950-01-02", UTC)
_DAYS_BEHIND = 5
_ASK_AGAIN_AFTER = 6  # hours, for days that were not there yet

log = logging.getLogger(__name__)


class Cds:
    terms = f"ERA5-Land is used under the licence accepted on the Climate Data Store. Credit: {CREDIT}."
    delayed = True

    def fetch(self, request: Request) -> Iterator[Chunk]:
        require(LIBRARIES, "The Copernicus source")  # before any download is ordered
        try:
            yield from _Download(request).run()
        except StillQueued as queued:
            if request.patience:
                raise
            log.info("%s", queued)


class _Download:
    """One run. Beside the coverage, its memo holds:

    dataset  the one last chosen
    job      the id and span of a job that is ordered and not yet collected
    cell     the land cell in use
    total    the last running total of rain, which the next month needs
    absent   a span that was not there yet, and the hour of asking
    revised  the hour at which provisional values were last due again
    """

    def __init__(self, request: Request) -> None:
        self._request, self._now = request, clock.current_hour()
        self._site = Point(request.site.latitude, request.site.longitude)
        self._coverage, revised = Coverage.of(request, _EARLIEST).revising()
        self._memo: dict[str, Any] = {"dataset": TIME_SERIES, **request.memo, "revised": revised}
        dataset = request.options.get("dataset", self._memo["dataset"]).replace("-", "")
        if dataset not in (TIME_SERIES, GRIDDED):
            raise UsageError(f"There is no dataset {dataset!r}. Choose {TIME_SERIES} or {GRIDDED}.")
        if dataset != self._memo["dataset"]:
            self._memo |= {"dataset": dataset, "job": None, "absent": None}

    def run(self) -> Iterator[Chunk]:
        if pending := self._memo.get("job"):
            with suppress(JobFailed):  # expired or failed meanwhile, so it is ordered again below
                yield from self._receive(self._service.find(pending["id"]), (pending["start"], pending["end"]))
        for span in spans.announced(self._plan(), "ERA5-Land from Copernicus"):
            yield from self._order(span)
        yield self._chunk(job=None)

    @cached_property
    def _service(self) -> Service:
        return Service(self._request.settings.cds_url, retry=self._request.patience > 0)

    @property
    def _gridded(self) -> bool:
        return bool(self._memo["dataset"] == GRIDDED)

    def _plan(self) -> list[Span]:
        hopeless = [((self._now // DAY - _DAYS_BEHIND + 1) * DAY, self._now)]
        if (absent := self._memo.get("absent")) and self._now - absent["asked"] < _ASK_AGAIN_AFTER:
            hopeless.append((absent["start"], absent["end"]))
        missing = spans.without(self._coverage.missing, hopeless)
        return [month for span in missing for month in orders.by_month(span)] if self._gridded else missing

    def _order(self, span: Span) -> Iterator[Chunk]:
        cell = Point(*self._memo["cell"]) if self._memo.get("cell") else self._site
        try:
            job = self._service.submit(
                orders.gridded(self._site, span) if self._gridded else orders.time_series(cell, span)
            )
        except NotYetAvailable as error:
            yield self._nothing_for(span, error)
            return
        yield self._chunk(job={"id": job.request_id, "start": span[0], "end": span[1]})
        yield from self._receive(job, span)

    def _receive(self, job: Any, span: Span) -> Iterator[Chunk]:
        try:
            found = yield from self._read(job)
        except (NoLandCell, NotYetAvailable) as error:
            if isinstance(error, NotYetAvailable) or self._gridded or self._memo.get("cell"):
                yield self._nothing_for(span, error)
                return
            log.info("The cell nearest to the site is sea. Looking for the nearest on land.")
            land = yield from self._read(self._service.submit(orders.land_mask(self._site)))
            self._memo["cell"] = astuple(land.cell)
            yield from self._order(span)
        else:
            yield self._keep(found, span)

    def _read(self, job: Any) -> Generator[Chunk, None, GridImport]:
        total = self._memo.get("total")
        with TemporaryDirectory(prefix="tempcast-") as folder:
            target = Path(folder) / "the ERA5-Land download"
            self._service.collect(job, target, LONGEST_WAIT if self._request.patience else 0)
            yield self._chunk(job=None)  # a result that cannot be read is not worth collecting again
            return read_grids([target], *astuple(self._site), earlier_total=total and Total(*total))

    def _keep(self, found: GridImport, span: Span) -> Chunk:
        history = found.history.between(*span)
        if not len(history.observed):
            return self._nothing_for(
                span, JobFailed("Copernicus sent no temperatures for the period. Fetch again later.")
            )
        if not self._gridded:  # the time series does not say which of its hours are ERA5T
            history = replace(history, provisional=history.hours > self._now - REVISED_FOR)
        if (newest := int(history.observed[-1])) < span[1]:
            self._note_absent((newest + 1, span[1]))
        self._coverage = self._coverage.receiving(span, history.observed, newest, DAY)
        chunk = self._chunk(cell=astuple(found.cell), total=found.last_total)
        return replace(chunk, history=history, origin=found.origin)

    def _nothing_for(self, span: Span, error: Exception) -> Chunk:
        """Days that are not there yet are no failure for a site that has others."""
        if not (self._coverage.held and span[0] > self._now - REVISED_FOR):
            raise error
        self._note_absent(span)
        return self._chunk(job=None)

    def _note_absent(self, span: Span) -> None:
        log.info("Copernicus does not have %s to %s yet.", *map(spans.day, span))
        earlier = self._memo.get("absent")
        start = earlier["start"] if earlier and earlier["asked"] == self._now else span[0]
        self._memo["absent"] = {"start": start, "end": span[1], "asked": self._now}

    def _chunk(self, **changes: Any) -> Chunk:
        self._memo |= changes
        return Chunk(memo=self._memo | self._coverage.memo)
