"""Regressions that are solved in closed form, so training repeats exactly."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tempcast.core.arrays import Floats, known_mean

_FURTHEST = 5  # standard deviations; an input beyond all experience must not be extrapolated on
_INPUTS_READ, _SPARSE_REACH = (3, 10), 1.8
_MOST_PASSES, _PULL_LEFT = 30, 0.01


def fit_scaling(features: Floats) -> Floats:
    """Each column's mean and standard deviation, (2, columns). A constant column gets no say."""
    mean = np.nan_to_num(known_mean(features, axis=0))
    deviation = np.sqrt(known_mean((features - mean) ** 2, axis=0))
    return np.stack([mean, np.where(deviation > 1e-3, deviation, 1e9)]).astype(np.float32)


def scaled(features: Floats, scaling: Floats) -> Floats:
    """Standard scores. A missing value counts as the mean."""
    scores: Floats = np.clip((features - scaling[0]) / scaling[1], -_FURTHEST, _FURTHEST).astype(np.float32, copy=False)
    scores[np.isnan(scores)] = 0
    return scores


def crossed(features: Floats, factors: Floats) -> Floats:
    """Every product of a feature (or 1) and a factor (or 1)."""
    one = np.ones((len(features), 1), np.float32)
    products: Floats = np.hstack([one, factors])[:, :, None] * np.hstack([one, features])[:, None, :]
    return products.reshape(len(features), products.shape[1] * products.shape[2])


class Ridge:
    """Ridge regressions on one design, which share the costly Gram matrix XᵀX.

    To take in new rows without the old ones, pass the old `gram` here and the old weights to `solve`.
    """

    def __init__(self, design: Floats, earlier: Floats | None = None) -> None:
        self._design = design
        self._earlier = np.zeros((design.shape[1],) * 2, np.float32) if earlier is None else earlier
        self.gram = self._earlier + design.T @ design

    def solve(self, targets: Floats, penalty: Floats | float, start: Floats | None = None) -> Floats:
        """Weights (columns, targets), with one penalty or one for each target. Missing targets are left out."""
        start = np.zeros((len(self.gram), targets.shape[1]), np.float32) if start is None else start
        divide, missing, weights = self._divider(penalty), np.isnan(targets), start
        # The Gram matrix counts the rows with missing targets too. Each pass shrinks their pull by their share.
        share = np.clip(missing.sum(axis=0).max() / max(len(targets), 1), 1e-9, 0.99)
        for _ in range(min(_MOST_PASSES, int(np.ceil(np.log(_PULL_LEFT) / np.log(share))))):
            errors = np.where(missing, 0, targets - self._design @ weights).astype(np.float32)
            slope = self._design.T @ errors - self._earlier @ (weights - start) - penalty * (weights - start)
            weights = (weights + divide(slope)).astype(np.float32)
        return weights

    def _divider(self, penalty: Floats | float) -> Callable[[Floats], Floats]:
        """A function that multiplies by the inverse of the penalised Gram matrix."""
        gram = self.gram.astype(np.float64)
        if np.ndim(penalty) == 0:
            return partial(np.linalg.solve, gram + penalty * np.eye(len(gram)))
        strengths, axes = np.linalg.eigh(gram)
        return lambda values: axes @ (axes.T @ values / (np.maximum(strengths, 0)[:, None] + penalty))


def random_layer(reach: Floats, units: int) -> Floats:
    """A fixed hidden layer for `waves`. An input of greater reach is resolved more finely."""
    random = np.random.default_rng(0)
    weights = random.standard_normal((len(reach), units)) * reach[:, None]
    return np.vstack([weights, random.uniform(0, 2 * np.pi, units)]).astype(np.float16)


def sparse_layer(relevance: Floats, units: int) -> Floats:
    """A `random_layer` whose units each read a few inputs, mostly the relevant ones. It finds simple effects sooner."""
    shares = relevance[:, None] / relevance.sum()
    chances = np.minimum(1, shares * np.resize(_INPUTS_READ, units))
    layer = random_layer(np.full(len(relevance), _SPARSE_REACH), units)
    layer[:-1] *= (np.random.default_rng(1).random(chances.shape) < chances) * np.sqrt(shares / chances)
    return layer


def waves(features: Floats, layer: Floats) -> Floats:
    """Random Fourier features: a ridge on them approximates a Gaussian process (Rahimi and Recht, 2007)."""
    layer = layer.astype(np.float32)
    angles: Floats = features @ layer[:-1]
    angles += layer[-1]
    return np.cos(angles, out=angles)
