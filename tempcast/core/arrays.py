"""Array types, and the few operations on series with gaps that many modules need."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def known_mean(values: Floats, axis: int | None = None) -> Floats:
    """The mean of the values that are not NaN, and NaN (without a warning) where there are none."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return cast("Floats", np.where(known, values, 0).sum(axis) / known.sum(axis, dtype=values.dtype))


def known_median(values: Floats) -> Floats:
    """The median along the last axis of the values that are not NaN. It is many times quicker than numpy's."""
    if not values.shape[-1]:
        return np.full(values.shape[:-1], np.nan)
    ordered, count = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    middle = np.take_along_axis(ordered, (count - 1) // 2, -1) + np.take_along_axis(ordered, count // 2, -1)
    return middle[..., 0] / 2


def or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


def carry_forward(values: Floats, axis: int = 0) -> tuple[Floats, Ints]:
    """Fill each gap with the last value before it. Also return how many steps old each value is."""
    shape = [1] * values.ndim
    shape[axis] = -1
    steps = np.arange(values.shape[axis], dtype=np.int32).reshape(shape)
    last_known = np.maximum.accumulate(np.where(np.isnan(values), 0, steps), axis=axis)
    return np.take_along_axis(values, last_known, axis), steps - last_known


def faded_into(first: Floats, second: Floats, steps: float) -> Floats:
    """Fill the gaps of `first` along axis 1 from `second`, without a jump: their last difference fades over `steps`."""
    difference, age = carry_forward(first - second, axis=1)
    filled: Floats = np.where(np.isnan(first), second + or_zero(difference) * np.exp(-age / steps), first)
    return filled


def scattered(count: int, most: int) -> Ints:
    """At most `most` positions out of `count`, spread evenly by the golden ratio, which falls in step with no cycle."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.argpartition(np.arange(count) * (5**0.5 - 1) / 2 % 1, most)[:most])
