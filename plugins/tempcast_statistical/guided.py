"""`guided`: weather-model guidance, corrected for the site.

The models' consensus is nudged by its latest errors, then corrected by a ridge regression and by a network with one
random hidden layer. One set of weights serves all leads, so that even a fortnight of history teaches it something.
"""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, Mask, spaced
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.plugin import Cases, Needs, Prediction, Split, State
from tempcast_statistical.coming_weather import WINDOW, ComingWeather, describe
from tempcast_statistical.consensus import fit_consensus
from tempcast_statistical.references import Climatology, last_day_repeated
from tempcast_statistical.regression import crossed, fit_scaling, random_layer, ridge, scaled, waves

_MOST_ROWS = 60_000
_CASES_AT_ONCE = 200
_UNITS = 600
# Penalties in days of data.
_LINEAR_PENALTY, _NETWORK_PENALTY, _SPREAD_PENALTY = 15, 60, 300
_WEATHER_REACH, _ERRORS_REACH = 0.25, 0.12
_WITHHELD = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 30, WINDOW)  # hours, so that it learns to do without readings
_UNTRAINED_ERROR, _UNGUIDED_ERROR = 2.0, 4.5  # °C
_LATE = 12  # hours older than any guidance in training


class Guided:
    needs = Needs(window=WINDOW, guidance=True, folds=3)

    def fit(self, data: Split, start: State | None) -> State:
        arrays = dict(Climatology().fit(data, None).arrays)
        train = data.train[np.isfinite(data.train.cases.guidance(np.array([1, 12, 24])).t2m).any(axis=(1, 2))]
        train = train[spaced(len(train), _MOST_ROWS // train.cases.horizon)]
        cases = train.cases.without_readings(np.resize(_WITHHELD, len(train)))
        consensus = fit_consensus(cases.guidance(), cases.valid, train.outcomes)
        arrays |= consensus.arrays
        facts = {**consensus.facts, "seasonal": covers_year(cases.issued)}
        if not facts["models"]:
            return State(arrays, facts)

        coming = describe(cases, consensus, seasonal=facts["seasonal"])
        errors = train.outcomes - coming.first_guess
        known = ~np.isnan(errors)
        rows_a_day = known.sum() / len(np.unique(cases.valid[known] // DAY))
        arrays["ages"] = np.quantile(coming.age[known], [0, 0.99]).astype(np.float32)
        arrays["support"] = coming.support[known].mean(keepdims=True)
        arrays["scaling"] = fit_scaling(np.concatenate([coming.weather, coming.errors], axis=-1)[known])
        reach = [_WEATHER_REACH] * coming.weather.shape[-1] + [_ERRORS_REACH] * coming.errors.shape[-1]
        arrays["layer"] = random_layer(np.array(reach), _UNITS)
        linear, hidden = _designs(cases, coming, arrays, known)

        errors = errors[known][:, None]
        arrays["linear"] = ridge(linear, errors, rows_a_day * _LINEAR_PENALTY)
        errors = errors - linear @ arrays["linear"]
        arrays["network"] = ridge(hidden, errors, rows_a_day * _NETWORK_PENALTY)
        arrays["size"] = np.abs(errors).mean(axis=0) + 0.01
        arrays["spread"] = ridge(hidden, np.abs(errors) / arrays["size"] - 1, rows_a_day * _SPREAD_PENALTY)
        return State(arrays, facts)

    def predict(self, state: State, cases: Cases) -> Prediction:
        mean = last_day_repeated(cases, state.arrays["climate"])
        spread = np.full_like(mean, _UNGUIDED_ERROR)
        outlook = cases.guidance()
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
        oldest = np.fmin.reduce(outlook.age, axis=2, initial=np.nan)[covered].max(initial=0)
        return Prediction(mean, spread, regime, notes=_notes(state, present, oldest, int((~covered).sum())))


def _correct(state: State, cases: Cases) -> tuple[Floats, Floats]:
    """The mean and the spread, where there is guidance."""
    arrays = state.arrays
    coming = describe(cases, state, seasonal=state.facts["seasonal"])
    if not state.facts["models"]:
        return coming.first_guess, _UNTRAINED_ERROR * (1 + coming.age / (5 * DAY))
    linear, hidden = _designs(cases, coming, arrays, np.ones(cases.valid.shape, bool))
    correction = (linear @ arrays["linear"] + hidden @ arrays["network"]).reshape(cases.valid.shape)
    size = arrays["size"] * np.maximum(1 + hidden @ arrays["spread"], 0.4).reshape(cases.valid.shape)
    # What training has not shown: guidance older than any seen, and known models missing or replaced.
    late = np.maximum(coming.age - arrays["ages"][1], 0)
    lacking = np.maximum(1 - coming.support / arrays["support"], 0)
    widening = (1 + late / (4 * DAY)) * (1 + 0.5 * lacking**2)
    return coming.first_guess + correction * np.where(coming.support > 0, 1, 0.5), 1.25 * size * widening


def _designs(cases: Cases, coming: ComingWeather, arrays: Mapping[str, Floats], rows: Mask) -> tuple[Floats, Floats]:
    raw = np.concatenate([coming.weather, coming.errors], axis=-1)[rows]
    # Live guidance is fresher than any that an archive offers. Treat it as the freshest that was seen.
    raw[:, ComingWeather.AGE] = np.clip(raw[:, ComingWeather.AGE], *arrays["ages"])
    features = scaled(raw, arrays["scaling"])
    return crossed(features, 0.7 * harmonics(cases.valid[rows], DAY, 1)), waves(features, arrays["layer"])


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
