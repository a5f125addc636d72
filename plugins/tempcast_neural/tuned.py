"""The tuned recipe on history alone: normal weather plus a linear skip, and the network learns what those two leave."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tempcast.core.arrays import known_mean, scattered
from tempcast.core.climate import harmonics
from tempcast.core.clock import DAY
from tempcast.plugin import Cases, Examples, Prediction, Split, State
from tempcast_neural import scaling, skip
from tempcast_neural.departures import Departures
from tempcast_neural.forest import QUICK_FOREST, softened
from tempcast_neural.network import Shape
from tempcast_neural.optimisers import adam
from tempcast_neural.recipe import Layout, importance_of
from tempcast_neural.scaling import Scaling
from tempcast_neural.schedule import Schedule

_EPOCHS = 2
_CLOCK_CHANNELS = 2


@dataclass(frozen=True)
class Tuned:
    hours: int
    uses_forest: bool
    cases: int  # shown to the network in all

    def lessons(self, examples: Examples) -> Examples:
        return examples

    def schedule(self, data: Split) -> Schedule:
        adamw, sample = partial(adam, weight_decay=2), self.cases // _EPOCHS
        return Schedule(
            adamw, 0.003, "cycle", batch=128, epochs=_EPOCHS, patience=_EPOCHS, sample=sample, checked=sample // 4
        )

    def prepare(self, data: Split, seed: int) -> State:
        # A closed form has nothing to stop early, so it may learn from the validation cases too.
        state = skip.update(skip.fit(data.train), data.validation)
        sample = data.train[scattered(len(data.train), skip.CHUNK)]
        departures = Departures.of(state, sample.cases)
        latest = departures.hourly(1)[:, 0]
        remainder = np.sqrt(known_mean((sample.outcomes - skip.forecast(state, sample.cases)) ** 2))
        arrays = {**state.arrays, **scaling.standard(latest).arrays(), "scale": np.array([max(remainder, 0.01)])}
        if self.uses_forest:
            arrays["importance"] = QUICK_FOREST.importance(latest, sample.outcomes - departures.normal_ahead(), seed)
        return State(arrays, {**state.facts, "weighed": state.facts["variables"], "horizon": sample.cases.horizon})

    def update(self, state: State, data: Split, new: Examples) -> State:
        return skip.update(state, new)

    def shape(self, state: State) -> Shape:
        count = len(state.facts["variables"])
        return Shape(count, count + _CLOCK_CHANNELS, state.facts["horizon"], importance_of(state), count, silent=True)

    def lay_out(self, state: State, cases: Cases) -> Layout:
        weather = Scaling.of(state.arrays)(Departures.of(state, cases).hourly(self.hours)).clip(-skip.LIMIT, skip.LIMIT)
        if self.uses_forest:
            weather *= softened(state.arrays["importance"])
        inputs = np.dstack([weather, harmonics(cases.past_hours(self.hours), DAY, 1)])
        baseline = skip.forecast(state, cases)
        return Layout(Prediction(baseline), inputs, baseline, state.arrays["scale"])
