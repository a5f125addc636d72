"""`guided`: weather-model guidance, corrected for the site.

The models' consensus is nudged by its latest errors, then corrected by the mean of two learners: a ridge regression
with a random hidden layer on top, and boosted trees. One set of weights serves all leads, so that even a fortnight of
history teaches it something.
"""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, Mask, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.learning.regression import Ridge, crossed, fit_scaling, random_layer, scaled, waves
from tempcast.plugin import Cases, Needs, Prediction, Split, State
from tempcast_statistical import trees
from tempcast_statistical.consensus import current, fit_consensus
from tempcast_statistical.guidance_features import AGE, WINDOW, GuidanceFeatures, describe
from tempcast_statistical.references import Climatology, last_day_repeated

_MOST_ROWS = 45_000
_CASES_AT_ONCE = 200
_UNITS = 600
# Penalties in days of data.
_LINEAR_PENALTY, _NETWORK_PENALTY, _SPREAD_PENALTY = 40, 120, 300
_MAIN_REACH, _MINOR_REACH = 0.19, 0.08
_DAYS_FOR_TREES = 30
_WITHHELD = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 30, WINDOW)  # hours, so that it learns to do without readings
_UNTRAINED_ERROR, _UNGUIDED_ERROR = 2.0, 4.5  # °C
_LATE = 12  # hours older than any guidance in training


class Guided:
    needs = Needs(window=WINDOW, guidance=True, folds=3)

    def fit(self, data: Split, start: State | None) -> State:
        arrays = dict(Climatology().fit(data, None).arrays)
        train = data.train[data.train.cases.has_guidance]
        # Cases a few hours apart share nearly all their outcomes, so more of them would only cost time.
        train = train[scattered(len(train), min(max(200, len(train) // 8), _MOST_ROWS // train.cases.horizon))]
        cases = train.cases.without_readings(np.resize(_WITHHELD, len(train)))
        consensus = fit_consensus(current(cases.guidance()), cases.valid, train.outcomes)
        arrays |= consensus.arrays
        facts = {**consensus.facts, "seasonal": covers_year(cases.issued)}
        if not facts["models"]:
            return State(arrays, facts)

        coming = describe(cases, consensus, seasonal=facts["seasonal"])
        errors = train.outcomes - coming.first_guess
        known = ~np.isnan(errors)
        days = len(np.unique(cases.valid[known] // DAY))
        rows_a_day = known.sum() / days
        arrays["ages"] = np.quantile(coming.features[known, AGE], [0, 0.99]).astype(np.float32)
        arrays["support"] = coming.support[known].mean(keepdims=True)
        arrays["scaling"] = fit_scaling(coming.features[known])
        is_main = np.arange(coming.features.shape[-1]) < coming.main
        arrays["layer"] = random_layer(np.where(is_main, _MAIN_REACH, _MINOR_REACH), _UNITS)
        features, linear, hidden = _designs(cases, coming, arrays, known)

        errors = (errors / coming.room)[known][:, None]
        if days >= _DAYS_FOR_TREES:
            arrays |= trees.to_arrays(trees.grow(features, errors[:, 0]))
        arrays["linear"] = Ridge(linear).solve(errors, rows_a_day * _LINEAR_PENALTY)
        errors = errors - linear @ arrays["linear"]
        network = Ridge(hidden)
        arrays["network"] = network.solve(errors, rows_a_day * _NETWORK_PENALTY)
        arrays["size"] = np.abs(errors).mean(axis=0) + 0.01
        arrays["spread"] = network.solve(np.abs(errors) / arrays["size"] - 1, rows_a_day * _SPREAD_PENALTY)
        return State(arrays, facts)

    def predict(self, state: State, cases: Cases) -> Prediction:
        mean = last_day_repeated(cases, state.arrays["climate"])
        spread = np.full_like(mean, _UNGUIDED_ERROR)
        outlook = current(cases.guidance())
        covered = ~np.isnan(outlook.mean)
        guided = np.flatnonzero(covered.any(axis=1))
        for start in range(0, len(guided), _CASES_AT_ONCE):
            rows = guided[start : start + _CASES_AT_ONCE]
            corrected, size = _correct(state, cases[rows])
            mean[rows] = np.where(covered[rows], corrected, mean[rows])
            spread[rows] = np.where(covered[rows], size, spread[rows])

        share = covered.mean(axis=1)
        regime = np.select([share == 0, share < 0.75], [WITHOUT_GUIDANCE, "with partial guidance"], NORMAL)
        present = [name for at, name in enumerate(outlook.models) if np.isfinite(outlook.t2m[:, :, at]).any()]
        oldest = float(np.fmin.reduce(outlook.age, axis=2, initial=np.nan)[covered].max(initial=0))
        return Prediction(mean, spread, regime, notes=_notes(state, present, oldest, int((~covered).sum())))


def _correct(state: State, cases: Cases) -> tuple[Floats, Floats]:
    """The mean and the spread, where there is guidance."""
    arrays, shape = state.arrays, cases.valid.shape
    coming = describe(cases, state, seasonal=state.facts["seasonal"])
    age = coming.features[:, :, AGE]
    if not state.facts["models"]:
        return coming.first_guess, _UNTRAINED_ERROR * (1 + age / (5 * DAY))
    features, linear, hidden = _designs(cases, coming, arrays, np.ones(shape, bool))
    correction = (linear @ arrays["linear"] + hidden @ arrays["network"]).reshape(shape)
    if "tree roots" in arrays:
        correction = (correction + trees.walk(arrays, features).reshape(shape)) / 2
    size = arrays["size"] * np.maximum(1 + hidden @ arrays["spread"], 0.4).reshape(shape)
    # What training has not shown: guidance older than any seen, and known models missing or replaced.
    late = np.maximum(age - arrays["ages"][1], 0)
    lacking = np.maximum(1 - coming.support / arrays["support"], 0)
    trust = np.where(coming.support > 0, 1, 0.5)
    widening = (1 + late / (4 * DAY)) * (1 + 0.5 * lacking**2)
    return coming.first_guess + coming.room * correction * trust, 1.25 * coming.room * size * widening


def _designs(
    cases: Cases, coming: GuidanceFeatures, arrays: Mapping[str, Floats], rows: Mask
) -> tuple[Floats, Floats, Floats]:
    raw = coming.features[rows]
    # Live guidance is fresher than any that an archive offers. Treat it as the freshest that was seen.
    raw[:, AGE] = np.clip(raw[:, AGE], *arrays["ages"])
    features = scaled(raw, arrays["scaling"])
    return features, crossed(features, 0.7 * harmonics(cases.valid[rows], DAY, 1)), waves(features, arrays["layer"])


def _notes(state: State, present: list[str], oldest: float, uncovered: int) -> tuple[str, ...]:
    known = state.facts["models"]
    if not present:
        return ("There is no current guidance, so the range is wider.",) if known else ()
    notes = [f"Guidance from {', '.join(present)}."]
    if unknown := [name for name in present if name not in known]:
        notes.append(f"No correction has been learned yet for {', '.join(unknown)}.")
    if absent := [name for name in known if name not in present]:
        notes.append(f"Missing from the guidance: {', '.join(absent)}.")
    if known and oldest > state.arrays["ages"][1] + _LATE:
        notes.append("The guidance is older than any in training, so the range is wider.")
    if uncovered:
        notes.append(f"The guidance misses {uncovered} of the hours. They come from history, with a wider range.")
    return tuple(notes)
