"""Periods of hours, and sets of them."""

import logging
from collections.abc import Iterable, Iterator
from datetime import UTC

from tempcast.core import clock
from tempcast.core.clock import DAY, Hour
from tempcast.core.progress import track

Span = tuple[Hour, Hour]  # both ends included

DEFAULT_START = clock.parse_hour("2017-01-01", UTC)
WORTH_A_NOTE = 60 * DAY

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
        if spans[1:] or end - start > WORTH_A_NOTE:
            count = f" ({number} of {len(spans)})" if spans[1:] else ""
            log.info("Fetching %s, %s to %s%s.", what, day(start), day(min(end, clock.current_hour())), count)
        yield start, end
