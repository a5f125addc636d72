"""Choosing any number of an ensemble's members, so that together they still have its quantiles."""

import numpy as np

from tempcast.core.arrays import Floats


def resample(members: Floats, count: int) -> Floats:
    """From (members, leads) to (count, leads).

    A few members picked as they are would miss the quantiles by chance. So each picked member keeps only its rank at
    each hour, and takes the whole ensemble's temperature for that rank (ensemble copula coupling).
    """
    shares = (np.arange(count) + 0.5) / count
    coldest_first = members.mean(axis=1).argsort(kind="stable")
    picked = members[np.sort(coldest_first[(shares * len(members)).astype(int)])]
    ranks = picked.argsort(axis=0, kind="stable").argsort(axis=0)
    return np.take_along_axis(np.quantile(members, shares, axis=0, method="weibull"), ranks, axis=0)
