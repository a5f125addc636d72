"""The recipes as the two studies published them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import to_datetime64
from tempcast.plugin import Cases, Examples, Needs, Split, State
from tempcast_neural import scaling
from tempcast_neural.forest import Forest
from tempcast_neural.network import Shape
from tempcast_neural.optimisers import adam, nadam
from tempcast_neural.recipe import readings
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

    @property
    def needs(self) -> Needs:
        return Needs(window=self.hours, days=60)

    @property
    def schedule(self) -> Schedule:
        return self.study.schedule

    def prepare(self, data: Split, seed: int) -> State:
        cases = data.train.cases
        variables = cases.variables
        latest = self._channels(cases, variables, 1)[:, 0]
        scale = self.study.scaling(latest)
        arrays = scale.arrays() | {"scale": scale.spread[:1]}
        if self.uses_forest:
            arrays["importance"] = _FOREST.importance(scale(latest)[:, : len(variables)], data.train.outcomes, seed)
        return State(arrays, {"variables": list(variables), "horizon": cases.horizon})

    def update(self, state: State, new: Examples) -> State:
        return state

    def shape(self, state: State) -> Shape:
        importance = tuple(map(float, state.arrays.get("importance", ())))
        return Shape(len(state.facts["variables"]), len(state.arrays["centre"]), state.facts["horizon"], importance)

    def inputs(self, state: State, cases: Cases) -> Floats:
        scale = Scaling.of(state.arrays)
        scaled = scale(self._channels(cases, state.facts["variables"], self.hours))
        return scaled * state.arrays["importance"] if self.uses_forest else scaled

    def baseline(self, state: State, cases: Cases) -> Floats:
        return np.full(cases.valid.shape, state.arrays["centre"][0])

    def _channels(self, cases: Cases, variables: Sequence[str], hours: int) -> Floats:
        values = readings(cases, variables, hours)
        return np.dstack([values, dates(cases.past_hours(hours))]) if self.study.dated else values


def dates(hours: Ints) -> Floats:
    """Year, month and day, on a new last axis."""
    years, months, days = (to_datetime64(hours).astype(f"datetime64[{unit}]") for unit in "YMD")
    parts = [years.astype(int) + 1970, (months - years).astype(int) + 1, (days - months).astype(int) + 1]
    return np.stack(parts, axis=-1).astype(np.float32)
