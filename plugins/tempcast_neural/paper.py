"""The recipes as the two studies published them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import to_datetime64
from tempcast.plugin import Cases, Examples, Prediction, Split, State
from tempcast_neural import scaling
from tempcast_neural.forest import Forest
from tempcast_neural.network import Shape
from tempcast_neural.optimisers import adam, nadam
from tempcast_neural.recipe import Layout, importance_of, readings
from tempcast_neural.scaling import Scaling
from tempcast_neural.schedule import Schedule

_FOREST = Forest(trees=100, depth=None, cases=10_000)


@dataclass(frozen=True)
class Study:
    scaling: Callable[[Floats], Scaling]
    dated: bool  # whether year, month and day are inputs
    schedule: Schedule


_SCHEDULE = Schedule(adam, rate=0.001, course="constant", batch=32, epochs=150, patience=15)
DUAL_STUDY = Study(scaling.standard, dated=False, schedule=_SCHEDULE)
CNN_STUDY = Study(scaling.min_max, dated=True, schedule=replace(_SCHEDULE, optimiser=nadam, course="decay"))


@dataclass(frozen=True)
class Paper:
    """The network sees scaled readings, and gives the scaled temperature."""

    hours: int
    uses_forest: bool
    study: Study

    def lessons(self, examples: Examples) -> Examples:
        return examples

    def schedule(self, data: Split) -> Schedule:
        return self.study.schedule

    def prepare(self, data: Split, seed: int) -> State:
        cases = data.train.cases
        variables = cases.variables
        latest = self._channels(cases, variables, 1)[:, 0]
        scale = self.study.scaling(latest)
        arrays = scale.arrays() | {"scale": scale.spread[:1]}
        if self.uses_forest:
            arrays["importance"] = _FOREST.importance(scale(latest)[:, : len(variables)], data.train.outcomes, seed)
        return State(arrays, {"weighed": list(variables), "horizon": cases.horizon})

    def update(self, state: State, data: Split, new: Examples) -> State:
        return state

    def shape(self, state: State) -> Shape:
        weighed, channels = len(state.facts["weighed"]), len(state.arrays["centre"])
        return Shape(weighed, channels, state.facts["horizon"], importance_of(state))

    def lay_out(self, state: State, cases: Cases) -> Layout:
        scaled = Scaling.of(state.arrays)(self._channels(cases, state.facts["weighed"], self.hours))
        inputs = scaled * state.arrays["importance"] if self.uses_forest else scaled
        centre = np.full(cases.valid.shape, state.arrays["centre"][0])
        return Layout(Prediction(centre), inputs, centre, state.arrays["scale"])

    def _channels(self, cases: Cases, variables: Sequence[str], hours: int) -> Floats:
        values = readings(cases, variables, hours)
        return np.dstack([values, dates(cases.past_hours(hours))]) if self.study.dated else values


def dates(hours: Ints) -> Floats:
    """Year, month and day, on a new last axis."""
    years, months, days = (to_datetime64(hours).astype(f"datetime64[{unit}]") for unit in "YMD")
    parts = [years.astype(int) + 1970, (months - years).astype(int) + 1, (days - months).astype(int) + 1]
    return np.stack(parts, axis=-1).astype(np.float32)
