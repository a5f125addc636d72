"""The tuned recipe's linear skip: a ridge regression from the window straight to every lead."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tempcast.core.arrays import Floats, Ints, known_mean
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast_neural.departures import WEEK, Departures

_PENALTY, _PENALTY_UNDER_A_YEAR = 250, 1000
# The edges of the spans that are averaged, in hours of age. The further back, the coarser.
_TEMPERATURE_SPANS = (0, 1, 2, 3, 6, 9, 12, 15, 18, 21, 24, 25)
_OTHER_SPANS = (0, 1, 3, 7, 13, 25)
# How strongly a predictor's effect may vary with the hour of the day (two harmonics) and with the season.
_BY_HOUR, _BY_SEASON = np.array([0.7, 0.3, 0.7, 0.3], np.float32), 0.2


def predictors(departures: Departures) -> Floats:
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


def design(scaled: Floats, issued: Ints, seasonal: bool) -> Floats:
    """Each predictor and a constant, alone and crossed with the hour and the season of the issue."""
    ones = np.ones((len(issued), 1), np.float32)
    season = harmonics(issued, YEAR, 1) * (_BY_SEASON * seasonal)
    factors = np.hstack([ones, harmonics(issued, DAY, 2) * _BY_HOUR, season])
    products: Floats = factors[:, :, None] * np.hstack([scaled, ones], dtype=np.float32)[:, None]
    return products.reshape(len(issued), -1)


def penalty(seasonal: bool) -> float:
    return _PENALTY if seasonal else _PENALTY_UNDER_A_YEAR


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
