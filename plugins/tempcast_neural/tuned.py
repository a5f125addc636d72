"""The tuned recipe: normal weather plus a linear skip, and the network learns what those two leave."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tempcast.core.arrays import Floats, known_mean, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY
from tempcast.learning.regression import Ridge
from tempcast.plugin import Cases, Examples, Needs, Split, State
from tempcast_neural import scaling, skip
from tempcast_neural.departures import MONTH, Departures, climate_table
from tempcast_neural.forest import Forest
from tempcast_neural.network import Shape
from tempcast_neural.optimisers import adam
from tempcast_neural.scaling import Scaling
from tempcast_neural.schedule import Schedule

_FOREST = Forest(trees=20, depth=6, cases=3000)
_CHUNK = 8192  # cases in memory at once
_EPOCHS = 2
_CLOCK_CHANNELS = 2
_LIMIT = 6  # deviations; a cloudburst or a failing sensor must not carry the forecast away
_SKIP = "skip."


@dataclass(frozen=True)
class Tuned:
    hours: int
    uses_forest: bool
    cases: int  # shown to the network in all

    @property
    def needs(self) -> Needs:
        return Needs(window=MONTH + 1, days=30)

    @property
    def schedule(self) -> Schedule:
        adamw, sample = partial(adam, weight_decay=2), self.cases // _EPOCHS
        return Schedule(
            adamw, 0.003, "cycle", batch=128, epochs=_EPOCHS, patience=_EPOCHS, sample=sample, checked=sample // 4
        )

    def prepare(self, data: Split, seed: int) -> State:
        cases = data.train.cases
        variables = cases.variables
        facts = {"variables": list(variables), "horizon": cases.horizon, "seasonal": covers_year(cases.issued)}
        state = State({"climate": climate_table(cases, variables)}, facts)

        sample = data.train[scattered(len(data.train), _CHUNK)]
        departures = _departures(state, sample.cases)
        latest, predictors = departures.hourly(1)[:, 0], skip.predictors(departures)
        state = _with(state, scaling.standard(latest).arrays() | scaling.standard(predictors).arrays(_SKIP))
        if self.uses_forest:
            ahead = sample.outcomes - departures.normal_ahead()
            state = _with(state, {"importance": _FOREST.importance(latest, ahead, seed)})

        # A closed form has nothing to stop early, so it may learn from the validation cases too.
        state = self.update(self.update(state, data.train), data.validation)
        remainder = np.sqrt(known_mean((sample.outcomes - self.baseline(state, sample.cases)) ** 2))
        return _with(state, {"scale": np.array([max(remainder, 0.01)])})

    def update(self, state: State, new: Examples) -> State:
        for first in range(0, len(new), _CHUNK):
            chunk = new[first : first + _CHUNK]
            normal, terms = _normal_and_terms(state, chunk.cases)
            ridge, penalty = Ridge(terms, state.arrays.get("gram")), skip.penalty(state.facts["seasonal"])
            weights = ridge.solve(chunk.outcomes - normal, penalty, state.arrays.get("weights"))
            state = _with(state, {"gram": ridge.gram, "weights": weights})
        return state

    def shape(self, state: State) -> Shape:
        variables = len(state.facts["variables"])
        importance = tuple(map(float, state.arrays.get("importance", ())))
        return Shape(variables, variables + _CLOCK_CHANNELS, state.facts["horizon"], importance, variables, silent=True)

    def inputs(self, state: State, cases: Cases) -> Floats:
        weather = Scaling.of(state.arrays)(_departures(state, cases).hourly(self.hours)).clip(-_LIMIT, _LIMIT)
        if self.uses_forest:
            # At their full strength the importances would leave little but the temperature.
            weather *= (state.arrays["importance"] / state.arrays["importance"].max()) ** 0.25
        return np.dstack([weather, harmonics(cases.past_hours(self.hours), DAY, 1)])

    def baseline(self, state: State, cases: Cases) -> Floats:
        normal, terms = _normal_and_terms(state, cases)
        baseline: Floats = normal + terms @ state.arrays["weights"]
        return baseline


def _departures(state: State, cases: Cases) -> Departures:
    return Departures(cases, state.facts["variables"], state.arrays["climate"], state.facts["seasonal"])


def _normal_and_terms(state: State, cases: Cases) -> tuple[Floats, Floats]:
    departures = _departures(state, cases)
    scaled = Scaling.of(state.arrays, _SKIP)(skip.predictors(departures)).clip(-_LIMIT, _LIMIT)
    return departures.normal_ahead(), skip.design(scaled, cases.issued, departures.seasonal)


def _with(state: State, arrays: dict[str, Floats]) -> State:
    return replace(state, arrays={**state.arrays, **arrays})
