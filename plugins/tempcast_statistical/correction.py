"""What `guided` learns: the first guess's error, and how large the rest of it will be.

A ridge regression comes first, and a random hidden layer corrects it. After some weeks, boosted trees are averaged with
them. One set of weights serves all leads. The penalties are worth a fixed number of days, so the correction starts at
nothing and grows with the record.
"""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY
from tempcast.learning.first_guess import FirstGuess
from tempcast.learning.guidance_features import AGE, describe
from tempcast.learning.regression import Ridge, crossed, fit_scaling, scaled, sparse_layer, waves
from tempcast_statistical import trees

_UNITS, _TREES = 512, 120
# How many days of data each assumption is worth: no correction, a typical site's spread, and no pattern in the spread.
_LINEAR_PENALTY, _NETWORK_PENALTY, _SIZE_PENALTY, _SPREAD_PENALTY = 60, 55, 3, 200
_ONE_SPELL = 8  # days; fewer show only one kind of weather, so the penalties are much higher
_BY_HOUR, _BY_AGE = 0.8, 0.5  # how much a feature's effect may vary with the hour of the day and the guidance's age
_DAYS_FOR_TREES, _SHARE_OF_TREES = 45, 0.55
_WILD = 3  # times the usual error; a larger one teaches no more than that


def fit_correction(guess: FirstGuess, outcomes: Floats, *, seasonal: bool, effort: float) -> dict[str, Floats]:
    known = ~np.isnan(outcomes - guess.t2m)
    valid, described = guess.cases.valid[known], describe(guess, seasonal=seasonal)
    raw = described.values[:, known].T
    arrays = {
        "days": np.bincount(np.unique(valid) % DAY, minlength=DAY).astype(np.float32),  # for each hour of the day
        "ages": np.quantile(guess.age[known], [0, 0.99]).astype(np.float32),
        "scaling": fit_scaling(raw[::3]),
        "relevance": described.relevance,
        "layer": sparse_layer(described.relevance, _UNITS),
    }
    features, linear, hidden = _designs(raw, valid, arrays)
    days = float(arrays["days"].max())
    rows_a_day = len(valid) / days
    caution = rows_a_day * (1 + (_ONE_SPELL / days) ** 2)

    errors, room, spread = (each[known][:, None] for each in (outcomes - guess.t2m, guess.room, guess.spread))
    limit = _WILD * np.sqrt(np.mean((errors / room) ** 2))
    targets = np.clip(errors / room, -limit, limit)
    arrays["linear"] = Ridge(linear).solve(targets, caution * _LINEAR_PENALTY)
    explained, network = linear @ arrays["linear"], Ridge(hidden)
    arrays["network"] = network.solve(targets - explained, caution * _NETWORK_PENALTY)
    if days > _DAYS_FOR_TREES:
        arrays |= trees.to_arrays(trees.grow(features, targets[:, 0], round(_TREES * effort)))

    # Errors before the network's correction, which would make its own training cases look too easy.
    sizes, prior_rows = 1.25 * np.abs(errors - room * explained) / spread, rows_a_day * _SIZE_PENALTY
    arrays["size"] = (sizes.sum(axis=0) + prior_rows) / (len(sizes) + prior_rows)
    arrays["spread"] = network.solve((sizes - sizes.mean()) / arrays["size"], rows_a_day * _SPREAD_PENALTY)
    return arrays


def correction_of(guess: FirstGuess, arrays: Mapping[str, Floats], *, seasonal: bool) -> tuple[Floats, Floats]:
    """What to add to the first guess, and what to multiply its spread by. Both are 0 where there is no guidance."""
    covered = ~np.isnan(guess.t2m)
    raw = describe(guess, seasonal=seasonal).values[:, covered].T
    features, linear, hidden = _designs(raw, guess.cases.valid[covered], arrays)
    learned = (linear @ arrays["linear"] + hidden @ arrays["network"])[:, 0]
    if "tree leaves" in arrays:
        share = _SHARE_OF_TREES * np.sqrt(1 - _DAYS_FOR_TREES / arrays["days"].max())
        learned += share * (trees.walk(arrays, features) - learned)
    correction, size = np.zeros((2, *covered.shape), np.float32)
    correction[covered] = learned
    size[covered] = arrays["size"] * np.maximum(1 + hidden @ arrays["spread"], 0.4)[:, 0]
    return guess.room * correction, size


def _designs(raw: Floats, valid: Ints, arrays: Mapping[str, Floats]) -> tuple[Floats, Floats, Floats]:
    """For rows of features: their standard scores, the regression's terms, and the hidden layer."""
    # Live guidance is fresher than any that an archive offers. Treat it as the freshest that was seen.
    raw[:, AGE] = np.clip(raw[:, AGE], *arrays["ages"])
    features = scaled(raw, arrays["scaling"])
    factors = np.column_stack([_BY_HOUR * harmonics(valid, DAY, 1), _BY_AGE * features[:, AGE]])
    return features, crossed(features * np.sqrt(arrays["relevance"]), factors), waves(features, arrays["layer"])
