"""The tuned recipe's linear skip: a ridge regression from the window straight to every lead."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tempcast.core.arrays import Floats, Ints, known_mean, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.learning.regression import Ridge
from tempcast.plugin import Cases, Examples, State
from tempcast_neural import scaling
from tempcast_neural.departures import WEEK, Departures, climate_table
from tempcast_neural.scaling import Scaling

CHUNK = 8192  # cases in memory at once
LIMIT = 6  # deviations; a cloudburst or a failing sensor must not carry the forecast away

_PREFIX = "skip."
_PENALTY, _PENALTY_UNDER_A_YEAR = 250, 1000
# The edges of the spans that are averaged, in hours of age. The further back, the coarser.
_TEMPERATURE_SPANS = (0, 1, 2, 3, 6, 9, 12, 15, 18, 21, 24, 25)
_OTHER_SPANS = (0, 1, 3, 7, 13, 25)
# How strongly a predictor's effect may vary with the hour of the day (two harmonics) and with the season.
_BY_HOUR, _BY_SEASON = np.array([0.7, 0.3, 0.7, 0.3], np.float32), 0.2


def fit(examples: Examples) -> State:
    cases = examples.cases
    facts = {"variables": list(cases.variables), "annual": covers_year(cases.issued)}
    arrays = {"climate": climate_table(cases, cases.variables)}
    sample = Departures.of(State(arrays, facts), cases[scattered(len(cases), CHUNK)])
    return update(State(arrays | scaling.standard(_predictors(sample)).arrays(_PREFIX), facts), examples)


def update(state: State, new: Examples) -> State:
    """Take in more examples, as if the regression were fitted again on all. The climate stays as it is."""
    penalty = _PENALTY if state.facts["annual"] else _PENALTY_UNDER_A_YEAR
    for first in range(0, len(new), CHUNK):
        chunk = new[first : first + CHUNK]
        normal, terms = _normal_and_terms(state, chunk.cases)
        ridge = Ridge(terms, state.arrays.get("gram"))
        weights = ridge.solve(chunk.outcomes - normal, penalty, state.arrays.get("weights"))
        state = replace(state, arrays={**state.arrays, "gram": ridge.gram, "weights": weights})
    return state


def forecast(state: State, cases: Cases) -> Floats:
    """Normal plus the skip, (cases, horizon) °C."""
    normal, terms = _normal_and_terms(state, cases)
    return np.asarray(normal + terms @ state.arrays["weights"])


def _normal_and_terms(state: State, cases: Cases) -> tuple[Floats, Floats]:
    departures = Departures.of(state, cases)
    scaled = Scaling.of(state.arrays, _PREFIX)(_predictors(departures)).clip(-LIMIT, LIMIT)
    return departures.normal_ahead(), _design(scaled, cases.issued, departures.seasonal)


def _predictors(departures: Departures) -> Floats:
    """(cases, predictors), with NaN where a reading is missing."""
    hourly = departures.hourly(_OTHER_SPANS[-1])
    temperature = replace(departures, variables=["t2m"], climate=departures.climate[..., :1])
    week = temperature.hourly(WEEK).reshape(len(hourly), WEEK // DAY, -1, 3).mean(axis=(1, 3))
    return np.hstack(
        [
            *_span_means(hourly[..., :1], _TEMPERATURE_SPANS),
            *_span_means(hourly[..., 1:], _OTHER_SPANS),
            temperature.mean(DAY, before=DAY),
            temperature.mean(2 * DAY, before=2 * DAY),
            # Without an annual cycle the level only tells the date, and nothing can be learned from it.
            temperature.level * departures.seasonal,
            week - week.mean(axis=1, keepdims=True),  # how the daily cycle has lately differed from normal
            *_sky(departures),
        ]
    )


def _design(scaled: Floats, issued: Ints, seasonal: bool) -> Floats:
    """Each predictor and a constant, alone and crossed with the hour and the season of the issue."""
    ones = np.ones((len(issued), 1), np.float32)
    season = harmonics(issued, YEAR, 1) * (_BY_SEASON * seasonal)
    factors = np.hstack([ones, harmonics(issued, DAY, 2) * _BY_HOUR, season])
    products: Floats = factors[:, :, None] * np.hstack([scaled, ones], dtype=np.float32)[:, None]
    return products.reshape(len(issued), -1)


def _span_means(hourly: Floats, edges: Sequence[int]) -> list[Floats]:
    newest_first = hourly[:, ::-1]
    return [newest_first[:, young:old].mean(axis=1) for young, old in pairwise(edges)]


def _sky(departures: Departures) -> list[Floats]:
    """Wind speed, dryness and whether it rains: signs of cloud and mixing that no sum of departures gives."""
    past = {variable: departures.cases.past(variable, DAY) for variable in departures.variables}
    signs = []
    if "u10" in past and "v10" in past:
        signs.append(np.hypot(past["u10"], past["v10"]))
    if "d2m" in past:
        signs.append(np.sqrt(np.maximum(past["t2m"] - past["d2m"], 0)))
    if "tp" in past:
        signs.append(np.minimum(past["tp"], 0.3))
    return [known_mean(sign[:, -hours:], axis=1)[:, None] for sign in signs for hours in (1, 6, DAY)]
