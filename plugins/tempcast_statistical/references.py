"""The forecasts that a user could have had without us."""

import numpy as np

from tempcast.core.arrays import scattered
from tempcast.core.climate import fit_climate, normal_at
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.learning.gaps import REPEATED, filled
from tempcast.plugin import Cases, Needs, Prediction, Split, State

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
    needs = Needs(window=REPEATED, folds=3)

    def predict(self, state: State, cases: Cases) -> Prediction:
        return Prediction(filled(np.full(cases.valid.shape, np.nan, np.float32), cases, state.arrays["climate"]))


class Nwp(Climatology):
    needs = Needs(window=REPEATED, guidance=True, folds=3, starts_from_guidance=True)

    def predict(self, state: State, cases: Cases) -> Prediction:
        guidance = cases.guidance().mean
        missing = np.isnan(guidance)
        return Prediction(
            filled(guidance, cases, state.arrays["climate"]),
            spread=np.where(missing, _PERSISTENCE_ERROR, _RAW_GUIDANCE_ERROR),
            regime=np.where(missing.all(axis=1), WITHOUT_GUIDANCE, NORMAL),
            notes=("Hours without guidance repeat the last day.",) if missing.any() else (),
        )
