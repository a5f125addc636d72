"""Operations on a series that look only backwards, and on the runs in a mask."""

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask


def mean_of_last(values: Floats | Mask, count: int) -> Floats:
    """At each position, the mean of the last `count` values that are not NaN."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return _sum_of_last(np.nan_to_num(values), count) / _sum_of_last(~np.isnan(values), count)


def all_of_last(mask: Mask, count: int) -> Mask:
    """At each position, whether the mask has held `count` times in a row."""
    return np.asarray(_sum_of_last(mask, count) == count)


def range_of_last(values: Floats, count: int, at: Ints) -> Floats:
    """At these positions, the highest less the lowest of the last `count` values."""
    return np.asarray(np.ptp(values[at[:, None] - np.arange(count)], axis=1))


def runs(mask: Mask) -> tuple[Ints, Ints]:
    """The first and the last position of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2] - 1


def first_true(mask: Mask) -> int:
    """The length of the mask, if it is never true."""
    return int(mask.argmax()) if mask.any() else len(mask)


def _sum_of_last(values: Floats | Mask, count: int) -> Floats:
    totals = np.cumsum(values, dtype=np.float64)
    totals[count:] -= totals[:-count].copy()
    return totals
