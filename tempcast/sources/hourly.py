"""From readings taken at any instants to one row for each hour."""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.core.history import VARIABLES, History

TOLERANCE = HOUR // 2  # a reading counts for its nearest hour, and one at half past for the next


def to_hourly(seconds: Ints, columns: Mapping[str, Floats]) -> History:
    """Each hour's nearest reading, and the rain of the hour that ends there.

    Readings come in any order, in our units, NaN where missing. Of two at one instant the later row wins.
    A reading's `tp` is what fell since the reading before it.
    """
    if not len(seconds):
        return History.blank()
    order = np.argsort(seconds, kind="stable")
    seconds = seconds[order]
    history = History.blank(int(nearest_hour(seconds[0])), int(-(-seconds[-1] // HOUR)))
    taken = np.zeros(len(history), bool)
    for variable in filter(columns.__contains__, VARIABLES):
        instants, values = _distinct(seconds, columns[variable][order])
        if variable == "tp":
            hours, amounts = _hourly_rain(instants, values)
            history[variable][hours - history.start] = amounts
            continue
        rows = nearest_hour(instants) - history.start
        after = instants > (rows + history.start) * HOUR
        # The first variable decides whether an hour is late. The others must not bring a later reading in unmarked.
        usable = np.flatnonzero(~after | history.late[rows] | ~taken[rows])
        chosen = usable[_nearest(instants[usable])]
        history[variable][rows[chosen]] = values[chosen]
        history.late[rows[chosen]] |= after[chosen]
        taken[rows[chosen]] = True
    filled = history.hours[~np.isnan(history.values).all(axis=1)]
    return history.between(int(filled[0]), int(filled[-1])) if len(filled) else History.blank()


def nearest_hour(seconds: Ints) -> Ints:
    return (seconds + TOLERANCE) // HOUR


def usual_step(seconds: Ints) -> int:
    """The median number of seconds from one reading to the next. A lone reading counts as hourly."""
    steps = np.diff(np.sort(seconds, kind="stable"))
    steps = steps[steps > 0]
    return int(np.quantile(steps, 0.5, method="lower")) if len(steps) else HOUR


def _distinct(seconds: Ints, values: Floats) -> tuple[Ints, Floats]:
    known = ~np.isnan(values)
    seconds, values = seconds[known], values[known]
    last = np.diff(seconds, append=seconds[-1:] + 1) > 0
    return seconds[last], values[last]


def _nearest(seconds: Ints) -> Ints:
    """Of sorted, distinct instants, the position of the one nearest each hour. The earlier wins a tie."""
    hours = nearest_hour(seconds)
    distance = np.abs(seconds - hours * HOUR)
    beaten = np.zeros(len(seconds), bool)
    same_hour = hours[1:] == hours[:-1]
    beaten[1:] |= same_hour & (distance[:-1] <= distance[1:])
    beaten[:-1] |= same_hour & (distance[1:] < distance[:-1])
    return np.flatnonzero(~beaten)


def _hourly_rain(seconds: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    hours, firsts, counts = np.unique(-(-seconds // HOUR), return_index=True, return_counts=True)
    whole = counts >= HOUR // usual_step(seconds)  # the sum of fewer readings would be too dry
    return hours[whole], np.add.reduceat(amounts, firsts)[whole]
