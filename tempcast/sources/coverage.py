"""The bookkeeping that lets a download resume, ask only for what is missing, and look again at holes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Ints
from tempcast.core.clock import DAY, EARLIEST, Hour
from tempcast.core.errors import UsageError
from tempcast.core.history import History
from tempcast.plugin.source import Request
from tempcast.sources import spans
from tempcast.sources.spans import Span, day, merged, within, without

UNSETTLED = 2 * DAY  # a service's newest values may still change
REVISED_FOR = 100 * DAY  # of a reanalysis: three months, and the days that it runs behind

_REVISE_EVERY = 30 * DAY
_AWAITED_FOR = 30 * DAY  # newest hours that are still empty at this age count as a hole
_FIRST_LOOK_AFTER = 20  # hours, so that the next daily run is not too early; each later wait is twice as long
_GIVEN_UP_AFTER = 100 * DAY
_ONE_HOLE_WITHIN = 14 * DAY
_HOLES_AT_ONCE = 3


class Hole(NamedTuple):
    """Hours that came back empty. Archives are sometimes repaired."""

    start: Hour
    end: Hour
    first_seen: Hour
    due: Hour  # for another look


@dataclass(frozen=True)
class Coverage:
    """What one series is meant to span, and how much of that has arrived."""

    request: Request
    period: Span  # the request's bounds
    wanted: list[Span]
    held: list[Span]  # has been asked for and will not change, apart from its holes
    holes: list[Hole]

    @classmethod
    def of(cls, request: Request, earliest: Hour, memo: Mapping[str, Any] | None = None) -> Self:
        """For a site's history. A request without a start finishes the earlier ones and carries on from their end."""
        memo = request.memo if memo is None else memo
        wanted, now = merged(memo.get("wanted", [])), clock.current_hour()
        end = now if request.end is None else min(request.end, now)
        start = (wanted[-1][1] if wanted else spans.DEFAULT_START) if request.start is None else request.start
        if end < earliest:
            raise UsageError(f"This source's record begins on {day(earliest)}. Choose a later --to.")
        if end < start and not wanted:
            raise UsageError(f"History starts on {day(start)} by default. Give an earlier --from with that --to.")
        return cls.accompanying(request, memo, [(start, end)], (earliest, end))

    @classmethod
    def accompanying(cls, request: Request, memo: Mapping[str, Any], wanted: Iterable[Span], bounds: Span) -> Self:
        """For a series that should cover these periods, as far as the bounds allow."""
        period = max(bounds[0], EARLIEST if request.start is None else request.start), bounds[1]
        anew = within([period], request.window) if request.refetch else []
        holes = [Hole(*hole) for hole in memo.get("holes", [])]
        wanted = merged([*memo.get("wanted", []), *within(wanted, bounds)])
        return cls(request, period, wanted, without(memo.get("held", []), anew), holes)

    @property
    def missing(self) -> list[Span]:
        bounds = max(self.period[0], self.request.window[0]), min(self.period[1], self.request.window[1])
        due = [hole[:2] for hole in self.holes if hole.due <= clock.current_hour() and not self.request.only_new]
        return merged([*without(within(self.wanted, bounds), self.held), *within(due, bounds)[-_HOLES_AT_ONCE:]])

    @property
    def memo(self) -> dict[str, Any]:
        return {"wanted": self.wanted, "held": self.held, "holes": self.holes}

    def holding(self, span: Span) -> Self:
        return replace(self, held=merged([*self.held, span]))

    def with_history(self, history: History, shortest_hole: int = 1) -> Self:
        """After a download that spans exactly the hours asked for."""
        newest = int(history.observed.max(initial=EARLIEST))
        settled = max(newest - UNSETTLED, clock.current_hour() - _AWAITED_FOR)
        return self.receiving((history.start, history.end), history.observed, settled, shortest_hole)

    def receiving(self, asked: Span, filled: Ints, settled: Hour, shortest_hole: int = 1) -> Self:
        """After a download that brought the `filled` hours. Those after `settled` will be asked for again anyway."""
        now, held = clock.current_hour(), self.holding((asked[0], min(asked[1], settled))).held
        holes = [Hole(*rest, *hole[2:]) for hole in self.holes for rest in without([hole[:2]], [asked])]
        for start, end in (gap for span in within(held, asked) for gap in _gaps(span, filled, shortest_hole)):
            seen = min((hole.first_seen for hole in self.holes if hole.start <= end and start <= hole.end), default=now)
            if now - seen < _GIVEN_UP_AFTER:
                holes.append(Hole(start, end, seen, now + _FIRST_LOOK_AFTER + now - seen))
        return replace(self, held=held, holes=holes)

    def revising(self) -> tuple[Self, Hour]:
        """Once a month, whatever could still be revised at the last look counts as missing again.

        Also return the hour of that look, for the memo to keep as "revised".
        """
        now = clock.current_hour()
        revised = self.request.memo.get("revised", now)
        if now - revised < _REVISE_EVERY:
            return self, revised
        return replace(self, held=without(self.held, [(revised - REVISED_FOR, now)])), now


def _gaps(span: Span, filled: Ints, shortest: int) -> list[Span]:
    """The stretches of a span without a value. Those close together are joined, since one call covers them."""
    edges = np.concatenate([[span[0] - 1], filled[(filled >= span[0]) & (filled <= span[1])], [span[1] + 1]])
    before = np.flatnonzero(np.diff(edges) > shortest)
    stretched = merged((int(edges[at]) + 1, int(edges[at + 1]) - 1 + _ONE_HOLE_WITHIN) for at in before)
    return [(start, end - _ONE_HOLE_WITHIN) for start, end in stretched]
