"""A site's past in stretches of whole weeks, so that no job holds all of it at once or adds it up twice.

`daily` keeps the sums of each stretch that has settled. Later runs read those, and work out only the last weeks.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from tempcast.archive.workspace import Workspace
from tempcast.core import quality
from tempcast.core.arrays import Ints
from tempcast.core.clock import DAY, Hour
from tempcast.core.libraries import own_version
from tempcast.core.record import LEAD_IN, REANALYSIS_DELAY
from tempcast.core.site import Site
from tempcast.store import tallies
from tempcast.store.database import transaction
from tempcast.verification.axes import LONGEST_LEAD
from tempcast.verification.tally import WEEK, Stretch
from tempcast.verification.truth import Truth

_NEXT_DAYS = DAY + LONGEST_LEAD  # that a stretch's scores read: the forecasts of the day after it are looked at too
_SETTLES_AFTER = _NEXT_DAYS + quality.REACH + REANALYSIS_DELAY  # by then no everyday reading changes those scores
_LENGTHS = (28 * WEEK, 4 * WEEK, WEEK)  # older stretches are longer, so that a long record stays a few rows


@dataclass(frozen=True)
class Observed:
    """What happened during the forecasts of a stretch."""

    truth: Truth
    set_aside: Ints  # the hours whose readings are doubted


@dataclass(frozen=True)
class Ledger:
    workspace: Workspace
    site: Site
    keep: bool = False  # whether to store the sums of settled stretches

    @cached_property
    def span(self) -> tuple[Hour, Hour] | None:
        """The first and the last hour with a temperature."""
        return self.workspace.reading_span(self.site)

    @property
    def last_reading(self) -> Hour:
        return self.span[1] if self.span else 0

    @property
    def open_stretch(self) -> Stretch:
        """The last weeks, which have not settled."""
        return Stretch(_settled_by(self.last_reading), self.last_reading)

    def observed(self, stretch: Stretch) -> Observed:
        return self._lately if stretch == self.open_stretch else self._read(stretch)

    def kept(self, topic: str, stretch: Stretch, basis: object, work: Callable[[], list[Any]]) -> list[Any]:
        """The result of `work`, from the store if it is there. `basis` is whatever else the result depends on."""
        db, period = self.workspace.db, (stretch.first, stretch.last)
        if stretch.last >= self.open_stretch.first:
            return work()
        text = repr((own_version(), self.site, basis))
        if (held := tallies.load(db, self.site, topic, period, text)) is not None:
            return list(held)
        if not self.keep:
            return work()
        with transaction(db):  # or an import could change the readings between their sum and its saving
            result = work()
            read = stretch.first - LEAD_IN, stretch.last + _NEXT_DAYS + quality.REACH
            tallies.save(db, self.site, topic, period, text, read, result)
        return result

    @cached_property
    def _lately(self) -> Observed:
        return self._read(self.open_stretch)

    def _read(self, stretch: Stretch) -> Observed:
        first, last = stretch.first, stretch.last + _NEXT_DAYS
        # Quality control looks ahead as well, and must judge the last hours as it would in the whole series.
        record = self.workspace.record(self.site, first, last + quality.REACH)
        aside = record.hours_set_aside
        return Observed(
            Truth(record.truth.between(first, last), self.site.clock), aside[Stretch(first, last).holds(aside)]
        )


def stretches(first: Hour, last: Hour, last_reading: Hour) -> Iterator[Stretch]:
    """The stretches that overlap these hours. They are the same for every site with that last reading."""
    settled = _settled_by(last_reading)
    edges = [min(first, settled) // _LENGTHS[0] * _LENGTHS[0]]
    for length in _LENGTHS:
        edges += range(edges[-1] + length, settled + 1, length)
    edges.append(last_reading + 1)
    return (Stretch(start, end - 1) for start, end in pairwise(edges) if start <= last and end > first)


def _settled_by(last_reading: Hour) -> Hour:
    return (last_reading - _SETTLES_AFTER) // WEEK * WEEK
