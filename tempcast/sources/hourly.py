"""From readings taken at any instants to one row for each hour."""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR
from tempcast.core.history import VARIABLES, History
from tempcast.core.quality import LIMITS

TOLERANCE = HOUR // 2  # a reading counts for its nearest hour, and one at half past for the next


def to_hourly(seconds: Ints, columns: Mapping[str, Floats]) -> History:
    """Each hour's nearest good reading, and the rain of the hour that ends there.

    Readings come in any order, in our units, NaN where missing. Of two at one instant the later row wins.
    A reading's `tp` is what fell since the reading before it.
    """
    if not len(seconds):
        return History.blank()
    order = slice(None) if (seconds[1:] >= seconds[:-1]).all() else np.argsort(seconds, kind="stable")
    seconds = seconds[order]
    history = History.blank(int(nearest_hour(seconds[0])), int(-(-seconds[-1] // HOUR)))
    labels, taken = history.hours * HOUR, np.zeros(len(history), bool)
    for variable in filter(columns.__contains__, VARIABLES):
        instants, values = seconds, columns[variable][order]
        if (missing := np.isnan(values)).any():
            instants, values = instants[~missing], values[~missing]
        if not len(values):
            continue
        if variable == "tp":
            history[variable][:] = _rain(instants, values, labels)
            continue
        # The first variable decides whether an hour is late. The others must not bring a later reading in unmarked.
        may_be_late = history.late | ~taken
        nearest, late = _nearest(instants, values, labels, may_be_late)
        # A glitch must not cost an hour that has good readings. Where it is all there is, it is kept to be flagged.
        if (bad := _glitches(instants, values, variable)).any() and not bad.all():
            good, good_late = _nearest(instants[~bad], values[~bad], labels, may_be_late)
            nearest, late = np.where(np.isnan(good), nearest, good), np.where(np.isnan(good), late, good_late)
        history[variable][:] = nearest
        history.late[late] = True
        taken |= ~np.isnan(history[variable])
    filled = history.hours[taken | ~np.isnan(history["tp"])]
    return history.between(int(filled[0]), int(filled[-1])) if len(filled) else History.blank()


def nearest_hour(seconds: Ints) -> Ints:
    return (seconds + TOLERANCE) // HOUR


def usual_step(seconds: Ints) -> int:
    """The median number of seconds from one reading to the next. A lone reading counts as hourly."""
    steps = np.diff(np.sort(seconds, kind="stable"))
    steps = np.sort(steps[steps > 0], kind="stable")
    return int(steps[(len(steps) - 1) // 2]) if len(steps) else HOUR


def _glitches(seconds: Ints, values: Floats, variable: str) -> Mask:
    """Impossible values, and single ones that leap away from close neighbours on both sides."""
    limits, steps = LIMITS[variable], np.diff(values)
    bad = limits.exclude(values)
    leaps = np.flatnonzero(np.abs(steps[:-1]) > limits.spike)
    back = np.sign(steps[leaps]) * steps[leaps + 1] < -limits.spike
    between_good = ~bad[leaps] & ~bad[leaps + 2] & (seconds[leaps + 2] - seconds[leaps] <= HOUR)
    bad[leaps[back & between_good] + 1] = True
    return bad


def _nearest(seconds: Ints, values: Floats, labels: Ints, may_be_late: Mask) -> tuple[Floats, Mask]:
    """The value nearest each label, the earlier of two as near, and whether it was read after the label."""
    following = np.searchsorted(seconds, labels, side="right")
    next_instants = seconds.take(following, mode="clip")
    since = np.where(following > 0, labels - seconds[following - 1], HOUR)
    until = np.where(following < len(seconds), next_instants - labels, HOUR)
    late = may_be_late & (until < TOLERANCE) & (until < since)
    following[late] = np.searchsorted(seconds, next_instants[late], side="right")
    return np.where(late | (since <= TOLERANCE), values[following - 1], np.nan), late


def _rain(seconds: Ints, amounts: Floats, labels: Ints) -> Floats:
    last = np.append(seconds[1:] > seconds[:-1], True)
    rows = (seconds[last] - (labels[0] - HOUR + 1)) // HOUR
    totals, counts = (np.bincount(rows, weights, len(labels)) for weights in (amounts[last], None))
    # The sum of fewer readings than an hour should have would be too dry.
    return np.where(counts >= max(1, HOUR // usual_step(seconds)), totals, np.nan)
