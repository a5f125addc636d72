"""Boosted trees: grown by LightGBM, stored as arrays and walked with numpy.

That keeps pickles out of the store, and LightGBM's second of start-up out of a forecast.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import lightgbm

from tempcast.core.arrays import Floats

_DEPTH = 6
_FORKS = 2**_DEPTH - 1
_TOTAL_RATE = 16  # the learning rate times the number of trees
_ROWS_AT_ONCE = 512  # so that the walk stays in the processor's cache


def grow(features: Floats, targets: Floats, count: int) -> lightgbm.Booster:
    settings = {
        "learning_rate": _TOTAL_RATE / count,
        "max_depth": _DEPTH,
        "num_leaves": 32,
        "min_data_in_leaf": 40,
        "lambda_l2": 100,
        "feature_fraction": 0.3,
        "extra_trees": True,
        "max_bin": 63,
        "bin_construct_sample_cnt": 3000,
        "enable_bundle": False,
        "use_missing": False,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(features, targets), count)


def to_arrays(booster: lightgbm.Booster) -> dict[str, NDArray[Any]]:
    """Each tree filled out to its full depth and laid out as a heap, so that node n leads to 2n + 1 and 2n + 2."""
    trees = booster.dump_model()["tree_info"]
    columns = np.zeros((len(trees), _FORKS), np.int16)
    thresholds = np.full((len(trees), _FORKS), np.finfo(np.float32).max)  # below an early leaf, every row goes left
    leaves = np.zeros((len(trees), _FORKS + 1), np.float32)
    waiting = [(tree, 0, dumped["tree_structure"]) for tree, dumped in enumerate(trees)]
    while waiting:
        tree, at, node = waiting.pop()
        if "split_feature" in node:
            columns[tree, at], thresholds[tree, at] = node["split_feature"], node["threshold"]
            waiting += [(tree, 2 * at + 1, node["left_child"]), (tree, 2 * at + 2, node["right_child"])]
        elif at < _FORKS:
            waiting.append((tree, 2 * at + 1, node))
        else:
            leaves[tree, at - _FORKS] = node["leaf_value"]
    return {"tree columns": columns, "tree thresholds": thresholds, "tree leaves": leaves}


def walk(arrays: Mapping[str, NDArray[Any]], features: Floats) -> Floats:
    """The sum over the trees for each row of (rows, features)."""
    columns, thresholds, leaves = (arrays[f"tree {key}"] for key in ("columns", "thresholds", "leaves"))
    trees = np.arange(len(leaves), dtype=np.int16)
    sums = np.empty(len(features), np.float32)
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = np.ascontiguousarray(features[start : start + _ROWS_AT_ONCE])
        node, row_start = np.zeros_like(trees), np.arange(0, rows.size, rows.shape[1])[:, None]
        for _ in range(_DEPTH):
            at = (trees * _FORKS + node).astype(np.intp)
            node = 2 * node + 1 + (rows.take(row_start + columns.take(at)) > thresholds.take(at))
        sums[start : start + len(rows)] = leaves.take(trees * (_FORKS + 1) + node - _FORKS).sum(axis=1)
    return sums
