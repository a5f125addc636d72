"""`local`: a forecast from the site's history alone.

A first guess from fixed rules is corrected by a ridge regression whose weights turn with the hour and the season, and
then by a network with one random hidden layer. The penalties do not grow with the data, so a short history stays
close to the first guess.
"""

from collections.abc import Mapping

import numpy as np

from tempcast.core.arrays import Floats, known_mean, scattered
from tempcast.core.climate import covers_year, fit_climate, harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.core.history import VARIABLES
from tempcast.learning.regression import Ridge, crossed, fit_scaling, random_layer, scaled, waves
from tempcast.plugin import Cases, Needs, Prediction, Split, State
from tempcast_statistical.history_features import WINDOW, HistoryFeatures, describe

_IN_EARNEST, _IN_REHEARSAL = (12_000, 800), (4000, 400)  # the most cases, and the hidden units
# Penalties for hourly cases. The linear one is at lead 24, and grows with the lead as the signal fades.
# The others are for each hidden unit.
_LINEAR_PENALTY, _NETWORK_PENALTY, _SPREAD_PENALTY = 1200, 12.5, 50
_HALF_TRUSTED = 70 * DAY
_QUICK_REACH, _SLOW_REACH = 0.12, 0.04


class Local:
    needs = Needs(window=WINDOW, folds=3)

    def fit(self, data: Split, start: State | None) -> State:
        most, units = _IN_REHEARSAL if data.rehearsal else _IN_EARNEST
        train = data.train[scattered(len(data.train), most)]
        cases, density = train.cases, len(train) / len(data.train)
        variables, seasonal = cases.variables, covers_year(cases.issued)
        arrays = {variable: fit_climate(cases.issued, cases.past(variable, 1)[:, 0]) for variable in variables}
        weather = describe(cases, arrays, seasonal=seasonal)
        arrays["scaling"] = fit_scaling(np.hstack([weather.quick, weather.slow]))
        reach = [_QUICK_REACH] * weather.quick.shape[1] + [_SLOW_REACH] * weather.slow.shape[1] + [_QUICK_REACH] * 6
        arrays["layer"] = random_layer(np.array(reach), units)
        linear, hidden = _designs(cases, weather, arrays, seasonal)

        errors = train.outcomes - weather.first_guess
        arrays["linear"] = Ridge(linear).solve(errors, density * _LINEAR_PENALTY * np.maximum(cases.leads / DAY, 0.1))
        errors = errors - linear @ arrays["linear"]
        network = Ridge(hidden)
        arrays["network"] = network.solve(errors, density * units * _NETWORK_PENALTY)
        # Errors before the network's correction, which would make its own training cases look too easy.
        size = np.nan_to_num(known_mean(np.abs(errors), axis=0), nan=2) + 0.01
        arrays["size"] = size
        arrays["spread"] = network.solve(np.abs(errors) / size - 1, density * units * _SPREAD_PENALTY)
        # What part of a year teaches holds only in part for the weeks that follow it.
        trust = 1 if seasonal else len(data.train) / (len(data.train) + _HALF_TRUSTED)
        return State(arrays, {"seasonal": seasonal, "trust": trust})

    def predict(self, state: State, cases: Cases) -> Prediction:
        arrays, seasonal = state.arrays, state.facts["seasonal"]
        climates = {variable: arrays[variable] for variable in VARIABLES if variable in arrays}
        weather = describe(cases, climates, seasonal=seasonal)
        linear, hidden = _designs(cases, weather, arrays, seasonal)
        correction = state.facts["trust"] * (linear @ arrays["linear"] + hidden @ arrays["network"])
        # Without fresh readings a lead is as hard as a later one, and the features say less.
        staleness = weather.staleness[:, None]
        size = arrays["size"].take(cases.leads - 1 + staleness, mode="clip")
        spread = 1.25 * size * np.maximum(1 + hidden @ arrays["spread"], 0.4)
        return Prediction(weather.first_guess + correction * np.exp(-staleness / DAY), spread)


def _designs(
    cases: Cases, weather: HistoryFeatures, arrays: Mapping[str, Floats], seasonal: bool
) -> tuple[Floats, Floats]:
    features = scaled(np.hstack([weather.quick, weather.slow]), arrays["scaling"])
    hour, season = harmonics(cases.issued, DAY, 2), harmonics(cases.issued, YEAR, 1) * np.float32(seasonal)
    both = (hour[:, ::2, None] * season[:, None, :]).reshape(len(cases), -1)
    factors = np.hstack([1.3 * hour[:, ::2], 0.5 * hour[:, 1::2], 0.25 * season, 0.2 * both])
    return crossed(features, factors), waves(np.hstack([features, 2 * hour, 1.5 * season]), arrays["layer"])
