"""Which forecasts of different runs belong together, and which of a model that forecasts every hour are counted."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

import numpy as np

from tempcast.core.arrays import Ints, Mask
from tempcast.core.clock import DAY, HOUR
from tempcast.core.forecast import Forecasts, Timetable
from tempcast.verification.truth import on_clock

MOST_A_DAY = 4  # live forecasts that all count
MORNING = 6  # when `daily` runs by default
_AT_ONCE = 30  # seconds that may pass between the forecasts of one round


type Timed = Timetable | Forecasts


def partners(own: Timed, other: Timed) -> Ints:
    """For each forecast, the row of the other run's that it is compared with, or -1.

    That is the one with the same issue hour. But live models start from different hours when readings are late, so a
    live forecast goes first with the other's newest at the time, and then with its next, if made within an hour.
    """
    rows = positions(own.issued, other.issued)
    if own.run.kind != "live" or not len(other.issued):
        return rows
    order = np.argsort(other.made_at, kind="stable")
    later = np.searchsorted(other.made_at[order], own.made_at + _AT_ONCE, side="right")
    chosen = rows
    for candidate in (order.take(at, mode="clip") for at in (later, later - 1)):
        chosen = np.where(np.abs(other.made_at[candidate] - own.made_at) < HOUR, candidate, chosen)
    is_twin = (rows >= 0) & (np.abs(other.made_at[rows] - own.made_at) <= _AT_ONCE)
    return np.where(is_twin, rows, chosen)


def counted(own: Timetable, companions: Sequence[Timetable], clock: tzinfo) -> Mask:
    """The forecasts that a frequent run's own scores rest on.

    Counting all that `hourly` makes would let its days outweigh the others, and would judge its warnings at dusk while
    those of the other models are judged at dawn. So on such a day only the round that most companions joined counts,
    or without companions the forecast nearest to the morning.
    """
    votes = np.zeros(len(own.issued))
    for other in companions:
        rows = partners(other, own)[other.is_newest & ~_on_busy_day(other, clock)]
        votes[rows[rows >= 0]] += 1
    day, hour = np.divmod(on_clock(own.issued, clock), DAY)
    from_morning = np.where(own.is_newest, np.abs(hour - MORNING - 0.25), np.inf)  # the later of two equals wins
    merit, best = np.where(votes > 0, votes, -from_morning), np.full(day[-1] - day[0] + 1, -np.inf)
    np.maximum.at(best, day - day[0], merit)
    return np.where(_on_busy_day(own, clock), merit == best[day - day[0]], own.is_newest)


def is_frequent(own: Timetable) -> bool:
    """Whether any day can have more live forecasts than all count."""
    issued = own.issued[own.is_newest]
    return own.run.kind == "live" and bool((issued[MOST_A_DAY:] - issued[:-MOST_A_DAY] <= DAY).any())


def with_partners(own: Timetable, counts: Mask, others: Iterable[tuple[Timetable, Mask]]) -> Ints:
    """The rows that count, and those that the other runs' counted forecasts are compared with; one for each hour."""
    paired = [partners(other, own)[theirs] for other, theirs in others]
    rows = np.concatenate([*(each[each >= 0] for each in paired), np.flatnonzero(counts)])
    return rows[positions(np.unique(own.issued[rows]), own.issued[rows])]


def positions(wanted: Ints, among: Ints) -> Ints:
    """Where each value last occurs, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among[order], wanted, side="right") - 1]
    return np.where(among[found] == wanted, found, -1)


def _on_busy_day(own: Timetable, clock: tzinfo) -> Mask:
    _, day = np.unique(on_clock(own.issued, clock) // DAY, return_inverse=True)
    return np.bincount(day, own.is_newest)[day] > MOST_A_DAY
