"""The forecasts that a user could have had without us."""

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, scattered
from tempcast.core.climate import fit_climate, normal_at
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.plugin import Cases, Needs, Prediction, Split, State

_DAYS_BACK = 7
_MOST_CASES = 30_000
_RAW_GUIDANCE_ERROR, _PERSISTENCE_ERROR = 2.0, 4.0  # °C; the host calibrates these


class Climatology:
    needs = Needs(folds=3)

    def fit(self, data: Split, start: State | None) -> State:
        cases = data.train.cases[scattered(len(data.train), _MOST_CASES)]
        return State({"climate": fit_climate(cases.issued, cases.past("t2m", 1)[:, 0])})

    def predict(self, state: State, cases: Cases) -> Prediction:
        return Prediction(normal_at(state.arrays["climate"], cases.valid))


class Persistence(Climatology):
    needs = Needs(window=_DAYS_BACK * DAY, folds=3)

    def predict(self, state: State, cases: Cases) -> Prediction:
        return Prediction(last_day_repeated(cases, state.arrays["climate"]))


class Nwp(Climatology):
    needs = Needs(window=_DAYS_BACK * DAY, guidance=True, folds=3)

    def predict(self, state: State, cases: Cases) -> Prediction:
        guidance = cases.guidance().mean
        missing = np.isnan(guidance)
        return Prediction(
            np.where(missing, last_day_repeated(cases, state.arrays["climate"]), guidance),
            spread=np.where(missing, _PERSISTENCE_ERROR, _RAW_GUIDANCE_ERROR),
            regime=np.where(missing.all(axis=1), WITHOUT_GUIDANCE, NORMAL),
            notes=("Hours without guidance repeat the last day.",) if missing.any() else (),
        )


def last_day_repeated(cases: Cases, climate: Floats) -> Floats:
    """An hour that the last day lacks comes from the days before it, or failing that from the climate."""
    days = cases.past("t2m", _DAYS_BACK * DAY).reshape(len(cases), _DAYS_BACK, DAY)
    repeated = carry_forward(days, axis=1)[0][:, -1, (cases.leads - 1) % DAY]
    return np.where(np.isnan(repeated), normal_at(climate, cases.valid), repeated)
