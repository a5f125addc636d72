"""Periods of hours, and the bookkeeping that lets a download resume and ask only for what is missing."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Self

from tempcast.core import clock
from tempcast.core.clock import DAY, EARLIEST, Hour
from tempcast.core.errors import UsageError
from tempcast.core.history import History
from tempcast.core.progress import track
from tempcast.plugin.source import Request

Span = tuple[Hour, Hour]  # both ends included

DEFAULT_START = clock.parse_hour("2017-01-01", UTC)
UNSETTLED = 2 * DAY  # a service's newest values may still change
REVISED_FOR = 100 * DAY  # of a reanalysis: three months, and the days that it runs behind
_REVISE_EVERY = 30 * DAY
_GIVEN_UP = 30 * DAY  # hours still empty at this age will stay so
_WORTH_A_NOTE = 60 * DAY

log = logging.getLogger(__name__)


def day(hour: Hour) -> str:
    return clock.iso(hour)[:10]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same hours as spans in order that do not touch."""
    joined: list[Span] = []
    for start, end in sorted((start, end) for start, end in spans if start <= end):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def within(spans: Iterable[Span], bounds: Span) -> list[Span]:
    return merged((max(start, bounds[0]), min(end, bounds[1])) for start, end in spans)


def without(spans: Iterable[Span], cuts: Iterable[Span]) -> list[Span]:
    left = merged(spans)
    for first, last in merged(cuts):
        before = [(start, min(end, first - 1)) for start, end in left]
        left = merged(before + [(max(start, last + 1), end) for start, end in left])
    return left


def pieces(spans: Iterable[Span], days: int) -> list[Span]:
    """Spans that touch at most so many UTC days each, newest first, since a forecast needs those most."""
    return [
        (max(start, stop - days * DAY), min(end, stop - 1))
        for start, end in reversed(merged(spans))
        for stop in range((end // DAY + 1) * DAY, start, -days * DAY)
    ]


def announced(spans: list[Span], what: str) -> Iterator[Span]:
    """Show progress through long downloads. The few days of a daily refresh pass in silence."""
    for number, (start, end) in enumerate(track(spans, f"Fetching {what}") if spans[1:] else spans, 1):
        if spans[1:] or end - start > _WORTH_A_NOTE:
            count = f" ({number} of {len(spans)})" if spans[1:] else ""
            log.info("Fetching %s, %s to %s%s.", what, day(start), day(min(end, clock.current_hour())), count)
        yield start, end


def settled(history: History) -> Span:
    """The part of a download that need not be asked for again."""
    newest = int(history.observed.max(initial=EARLIEST))
    return history.start, min(history.end, max(newest - UNSETTLED, clock.current_hour() - _GIVEN_UP))


@dataclass(frozen=True)
class Coverage:
    """What a site's history is meant to span, and how much of that has arrived."""

    wanted: list[Span]
    held: list[Span]
    period: Span  # this request's bounds

    @classmethod
    def of(cls, request: Request, earliest: Hour) -> Self:
        """Add a request to the earlier ones. One without a start finishes those and carries on from their end."""
        wanted, now = merged(request.memo.get("wanted", [])), clock.current_hour()
        end = now if request.end is None else min(request.end, now)
        start = (wanted[-1][1] if wanted else DEFAULT_START) if request.start is None else request.start
        if end < earliest:
            raise UsageError(f"This source's record begins on {day(earliest)}. Choose a later --to.")
        if end < start and not wanted:
            raise UsageError(f"History starts on {day(start)} by default. Give an earlier --from with that --to.")
        period = (earliest if request.start is None else start, end)
        return cls(merged([*wanted, (max(start, earliest), end)]), merged(request.memo.get("held", [])), period)

    @property
    def missing(self) -> list[Span]:
        return without(within(self.wanted, self.period), self.held)

    @property
    def memo(self) -> dict[str, list[Span]]:
        return {"wanted": self.wanted, "held": self.held}

    def holding(self, span: Span) -> Self:
        return replace(self, held=merged([*self.held, span]))

    def revising(self, request: Request) -> tuple[Self, Hour]:
        """Once a month, whatever could still be revised at the last look counts as missing again.

        Also return the hour of that look, for the memo to keep as "revised".
        """
        now = clock.current_hour()
        revised = request.memo.get("revised", now)
        if now - revised < _REVISE_EVERY:
            return self, revised
        return replace(self, held=without(self.held, [(revised - REVISED_FOR, now)])), now
