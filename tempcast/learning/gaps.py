"""Forecasting where guidance is missing in part or whole, and telling the user what a guided forecast rests on."""

from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, known_mean
from tempcast.core.cases import Cases
from tempcast.core.climate import normal_at
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE, Prediction
from tempcast.core.version import State
from tempcast.learning.correction import Correction, days_learned

REPEATED = 7 * DAY  # hours of readings that `filled` looks back through
FILLED_ERROR = 4.5  # °C

_LATE = 12  # hours older than any guidance in training
_YOUNG = 60  # days


def guided_prediction(correction: Correction, mean: Floats, spread: Floats) -> Prediction:
    """With each case's regime, and notes on the guidance."""
    guess, uncovered = correction.guess, (~correction.covered).mean(axis=1)
    regime = np.select([uncovered == 1, uncovered > 0.25], [WITHOUT_GUIDANCE, "with partial guidance"], NORMAL)
    return Prediction(mean, spread, regime, notes=tuple(_notes(correction.state, sorted(guess.models), guess.age)))


def filled(forecast: Floats, cases: Cases, climate: Floats) -> Floats:
    """A missing hour repeats that hour of the last day that has it, whether forecast or read."""
    series = np.pad(np.hstack([cases.past("t2m", REPEATED), forecast]), ((0, 0), (0, -cases.horizon % DAY)))
    repeated = carry_forward(series.reshape(len(cases), -1, DAY), axis=1)[0].reshape(series.shape)
    repeated = repeated[:, REPEATED : REPEATED + cases.horizon]
    # An hour that no day has comes from the rest of the forecast, or else from the climate.
    for stand_in in (known_mean(forecast, axis=1)[:, None], normal_at(climate, cases.valid)):
        repeated = np.where(np.isnan(repeated), stand_in, repeated)
    return repeated


def _notes(state: State, present: list[str], age: Floats) -> Iterator[str]:
    known = state.facts["models"]
    if not present:
        if known:
            yield "There is no current guidance, so the range is wider."
        return
    yield f"Guidance from {', '.join(present)}."
    yield from _progress(state)
    if known and (unknown := [name for name in present if name not in known]):
        yield f"No correction has been learned yet for {', '.join(unknown)}."
    if absent := [name for name in known if name not in present]:
        yield f"Missing from the guidance: {', '.join(absent)}."
    if state.arrays["days"].max() >= _YOUNG and np.nanmax(age) > state.arrays["ages"][1] + _LATE:
        yield "The guidance is older than any in training, so the range is wider."
    if uncovered := int(np.isnan(age).sum()):
        yield f"The guidance misses {uncovered} of the hours. They come from earlier days, with a wider range."


def _progress(state: State) -> Iterator[str]:
    """How much has been learned, for as long as that limits the forecast."""
    by_hour, days = days_learned(state), round(float(np.quantile(state.arrays["days"], 0.8)))
    if not days:
        yield "Nothing has been learned about this site yet, so this is the weather models' consensus."
    elif days < _YOUNG:
        yield f"Learned from {days} day{'s' * (days > 1)} of readings with guidance. It improves as more come in."
    if days > 1 and (unread := int((by_hour < days / 4).sum())):
        yield f"{unread} hours of the day have few readings or none. They are corrected less, with a wider range."
