"""`guided`: the weather models' consensus, adjusted by fixed rules and then by what the site's record has taught.

A random hidden layer corrects the linear correction. After some weeks, boosted trees are averaged with the two.
"""

from dataclasses import replace

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.prediction import join
from tempcast.learning.correction import Correction, Rows, fit_correction
from tempcast.learning.first_guess import WINDOW
from tempcast.learning.gaps import FILLED_ERROR, filled, guided_prediction
from tempcast.learning.regression import Ridge, sparse_layer, waves
from tempcast.plugin import Cases, Needs, Prediction, Split, State
from tempcast_statistical import trees
from tempcast_statistical.references import Climatology

_REHEARSAL_EFFORT = 0.35
_CASES_AT_ONCE = 200
_UNITS, _TREES = 768, 120
_NETWORK_PENALTY, _SPREAD_PENALTY = 55, 200  # the days of data that "no correction" and "no pattern" are worth
_DAYS_FOR_TREES, _SHARE_OF_TREES = 45, 0.55


class Guided:
    needs = Needs(window=WINDOW, guidance=True, folds=3, starts_from_guidance=True)

    def fit(self, data: Split, start: State | None) -> State:
        effort = _REHEARSAL_EFFORT if data.rehearsal else 1
        state, rows = fit_correction(data.train[data.train.cases.has_guidance], effort)
        learners = _fit_learners(state, rows, effort) if rows else {}
        return replace(state, arrays={**Climatology().fit(data, None).arrays, **state.arrays, **learners})

    def predict(self, state: State, cases: Cases) -> Prediction:
        return join([_predict(Correction(state, batch)) for batch in cases.batches(_CASES_AT_ONCE)])


def _fit_learners(state: State, rows: Rows, effort: float) -> dict[str, Floats]:
    layer = sparse_layer(state.arrays["relevance"], round(_UNITS * np.sqrt(effort)))
    network, unusual_sizes = Ridge(waves(rows.features, layer)), (rows.sizes - rows.sizes.mean()) / state.arrays["size"]
    arrays = {
        "layer": layer,
        "network": network.solve(rows.targets - rows.explained, rows.caution * _NETWORK_PENALTY),
        "spread": network.solve(unusual_sizes, rows.a_day * _SPREAD_PENALTY),
    }
    if state.arrays["days"].max() > _DAYS_FOR_TREES:
        arrays |= trees.to_arrays(trees.grow(rows.features, rows.targets[:, 0], round(_TREES * effort)))
    return arrays


def _predict(correction: Correction) -> Prediction:
    mean: Floats = np.full(correction.covered.shape, np.nan, np.float32)
    spread = mean
    if correction.covered.any():
        learned, pattern = _learned(correction) if correction.is_learned else (correction.linear, 1)
        mean, spread = correction.mean(learned), correction.spread(pattern)
    mean = filled(mean, correction.cases, correction.state.arrays["climate"])
    return guided_prediction(correction, mean, np.where(correction.covered, spread, FILLED_ERROR))


def _learned(correction: Correction) -> tuple[Floats, Floats]:
    """The correction of the mean, and the pattern in the spread."""
    arrays = correction.state.arrays
    hidden = waves(correction.features, arrays["layer"])
    learned = correction.linear + correction.by_lead(hidden @ arrays["network"][:, 0])
    if "tree leaves" in arrays:
        share = _SHARE_OF_TREES * np.sqrt(1 - _DAYS_FOR_TREES / arrays["days"].max())
        learned += share * (correction.by_lead(trees.walk(arrays, correction.features)) - learned)
    return learned, correction.by_lead(np.maximum(1 + hidden @ arrays["spread"][:, 0], 0.4))
