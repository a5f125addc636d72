"""The regressions that the statistical models share. All are solved in closed form, so training repeats exactly."""

import numpy as np

from tempcast.core.arrays import Floats, known_mean

_FURTHEST = 5  # standard deviations; an input beyond all experience must not be extrapolated on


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
    return products.reshape(len(features), -1)


class Ridge:
    """Ridge regressions on one design, which share the costly Gram matrix."""

    def __init__(self, design: Floats) -> None:
        self._design = design
        self._gram = (design.T @ design).astype(np.float64)

    def solve(self, targets: Floats, penalty: Floats | float) -> Floats:
        """Weights (columns, targets), with one penalty or one for each target. Missing targets are left out."""
        known = ~np.isnan(targets)
        # Each target's products are scaled up for the rows that it lacks, to match the Gram matrix.
        products = self._design.T @ np.where(known, targets, 0).astype(np.float32) / np.maximum(known.mean(axis=0), 0.2)
        if np.ndim(penalty) == 0:
            return np.linalg.solve(self._gram + penalty * np.eye(len(self._gram)), products).astype(np.float32)
        strengths, axes = np.linalg.eigh(self._gram)
        weights: Floats = axes @ (axes.T @ products / (np.maximum(strengths, 0)[:, None] + penalty))
        return weights.astype(np.float32)


def random_layer(reach: Floats, units: int) -> Floats:
    """A fixed hidden layer for `waves`. An input of greater reach is resolved more finely."""
    random = np.random.default_rng(0)
    weights = random.standard_normal((len(reach), units)) * reach[:, None]
    return np.vstack([weights, random.uniform(0, 2 * np.pi, units)]).astype(np.float16)


def waves(features: Floats, layer: Floats) -> Floats:
    """Random Fourier features: a ridge on them approximates a Gaussian process (Rahimi and Recht, 2007)."""
    layer = layer.astype(np.float32)
    angles: Floats = features @ layer[:-1]
    angles += layer[-1]
    return np.cos(angles, out=angles)
