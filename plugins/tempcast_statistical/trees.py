"""Boosted trees: grown by LightGBM, stored as arrays and walked with numpy.

That keeps pickles out of the store, and LightGBM's second of start-up out of a forecast.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import lightgbm

from tempcast.core.arrays import Floats

_DEPTH = 5
_FORKS = 2**_DEPTH - 1
_TOTAL_RATE = 16  # the learning rate times the number of trees
_STEPS = 16  # in a standard deviation. Scores end at 5 of those, so they fit in a byte.
_PARTS = ("columns", "thresholds", "leaves")


def grow(scores: Floats, targets: Floats, count: int) -> lightgbm.Booster:
    """From standard scores, (rows, features)."""
    settings = {
        "learning_rate": _TOTAL_RATE / count,
        "max_depth": _DEPTH,
        "num_leaves": _FORKS + 1,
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
    return lightgbm.train(settings, lightgbm.Dataset(_in_steps(scores).astype(np.float32), targets), count)


def to_arrays(booster: lightgbm.Booster) -> dict[str, NDArray[Any]]:
    """Each tree filled out to its full depth and laid out as a heap, so that node n leads to 2n + 1 and 2n + 2."""
    trees = booster.dump_model()["tree_info"]
    columns = np.zeros((len(trees), _FORKS), np.int16)
    thresholds = np.full((len(trees), _FORKS), 127, np.int8)  # below an early leaf, every row goes left
    leaves = np.zeros((len(trees), _FORKS + 1), np.float32)
    waiting = [(tree, 0, dumped["tree_structure"]) for tree, dumped in enumerate(trees)]
    while waiting:
        tree, at, node = waiting.pop()
        if "split_feature" in node:
            columns[tree, at], thresholds[tree, at] = node["split_feature"], np.floor(node["threshold"])
            waiting += [(tree, 2 * at + 1, node["left_child"]), (tree, 2 * at + 2, node["right_child"])]
        elif at < _FORKS:
            waiting.append((tree, 2 * at + 1, node))
        else:
            leaves[tree, at - _FORKS] = node["leaf_value"]
    return {f"tree {key}": part for key, part in zip(_PARTS, (columns, thresholds, leaves), strict=True)}


def walk(arrays: Mapping[str, NDArray[Any]], scores: Floats) -> Floats:
    """The sum over the trees for each row of (rows, features).

    Every fork is decided for all rows at once, on single bytes. That is three times quicker than following each row.
    """
    steps = np.ascontiguousarray(_in_steps(scores).T)
    sums = np.zeros(len(scores), np.float32)
    for columns, thresholds, leaves in zip(*(arrays[f"tree {key}"] for key in _PARTS), strict=True):
        goes_right = (steps[columns] > thresholds[:, None]).view(np.uint8)
        # From the last forks up to the root: which of the leaves below a fork each row ends in.
        leaf = goes_right[_FORKS // 2 :]
        while (forks := len(leaf) // 2) > 0:
            left, right = leaf[::2], leaf[1::2] + len(leaves) // len(leaf)
            leaf = left + goes_right[forks - 1 : 2 * forks - 1] * (right - left)
        sums += leaves.take(leaf[0])
    return sums


def _in_steps(scores: Floats) -> NDArray[np.int8]:
    return np.rint(scores * _STEPS).astype(np.int8)
