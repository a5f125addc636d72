"""Boosted trees: grown by scikit-learn, stored as arrays and walked with numpy.

That keeps pickles out of the store, and scikit-learn's second of start-up out of a forecast.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats

_DEPTH = 6
_ROWS_AT_ONCE = 256  # so that the walk stays in the processor's cache


def grow(features: Floats, targets: Floats) -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return HistGradientBoostingRegressor(
        max_iter=200,
        learning_rate=0.08,
        max_depth=_DEPTH,
        min_samples_leaf=40,
        l2_regularization=100,
        max_features=0.12,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(features, targets)


def to_arrays(booster: Any) -> dict[str, NDArray[Any]]:
    """All trees' nodes in one list. A leaf leads to itself, so every walk can take the same number of steps."""
    trees = [predictor.nodes for [predictor] in booster._predictors]
    roots = np.cumsum([0, *map(len, trees)])[:-1]
    nodes, offset = np.concatenate(trees), np.repeat(roots, list(map(len, trees)))
    children = np.column_stack([nodes["left"], nodes["right"]]) + offset[:, None]
    return {
        "tree roots": roots.astype(np.int16),
        "tree children": np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children).astype(np.int16),
        "tree features": nodes["feature_idx"].astype(np.int16),
        "tree thresholds": nodes["num_threshold"].astype(np.float32),
        "tree values": (nodes["value"] + booster._baseline_prediction.item() / len(trees)).astype(np.float32),
    }


def walk(arrays: Mapping[str, NDArray[Any]], features: Floats) -> Floats:
    """The sum over the trees for each row of (rows, features)."""
    roots, children, columns = (arrays[f"tree {key}"].astype(np.intp) for key in ("roots", "children", "features"))
    sums = np.empty(len(features), np.float32)
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = features[start : start + _ROWS_AT_ONCE]
        node, row_start = roots, np.arange(0, rows.size, rows.shape[1])[:, None]
        for _ in range(_DEPTH):
            right = rows.take(row_start + columns.take(node)) > arrays["tree thresholds"].take(node)
            node = children.take(2 * node + right)
        sums[start : start + len(rows)] = arrays["tree values"].take(node).sum(axis=1)
    return sums
