"""Which forecasts of different runs belong together, and which of a model that forecasts every hour are counted."""

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np

from tempcast.core.arrays import Ints, Mask
from tempcast.core.clock import DAY, HOUR
from tempcast.core.forecast import Forecasts, Timetable
from tempcast.verification.truth import on_clock

MOST_A_DAY = 4  # live forecasts that all count
MORNING = 6  # when `daily` runs by default


type Timed = Timetable | Forecasts


def partners(own: Timed, other: Timed) -> Ints:
    """For each forecast, the row of the other run's with the same issue hour, or -1.

    Live models start from different hours when readings are late, so two that were made in the same hour pair up too.
    """
    rows = positions(own.issued, other.issued)
    if own.run.kind == "live":
        rows = np.where(rows < 0, positions(own.made_at // HOUR, other.made_at // HOUR), rows)
    return rows


def counted(own: Timed, companions: Sequence[Timed], clock: tzinfo) -> Mask:
    """The forecasts that a run's own scores rest on.

    Counting all that `hourly` makes would let its days outweigh the others, and would judge its warnings at dusk while
    those of the other models are judged at dawn. So on such a day only the round that most companions joined counts,
    or without companions the forecast nearest to the morning.
    """
    if not is_frequent(own):
        return np.ones(len(own.issued), bool)
    day, hour = np.divmod(on_clock(own.issued, clock), DAY)
    votes = np.zeros(len(day))
    for other in companions:
        rows = partners(other, own)[~_on_busy_day(on_clock(other.issued, clock) // DAY)]
        votes[rows[rows >= 0]] += 1
    merit = np.where(votes > 0, votes, -np.abs(hour - MORNING - 0.25))  # of two that are as near, the later wins
    best = np.full(day.max() - day.min() + 1, -np.inf)
    np.maximum.at(best, day - day.min(), merit)
    chosen: Mask = ~_on_busy_day(day) | (merit == best[day - day.min()])
    return chosen


def is_frequent(own: Timed) -> bool:
    """Whether any day can have more live forecasts than all count."""
    return own.run.kind == "live" and bool((own.issued[MOST_A_DAY:] - own.issued[:-MOST_A_DAY] <= DAY - 1).any())


def positions(wanted: Ints, among: Ints) -> Ints:
    """Where each value last occurs, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among[order], wanted, side="right") - 1]
    return np.where(among[found] == wanted, found, -1)


def _on_busy_day(day: Ints) -> Mask:
    _, which, counts = np.unique(day, return_inverse=True, return_counts=True)
    return counts[which] > MOST_A_DAY
