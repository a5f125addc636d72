"""A recipe is everything about a model except its network: the inputs, the target and the schedule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.plugin import Cases, Examples, Prediction, Split, State
from tempcast_neural.network import Shape
from tempcast_neural.schedule import Schedule


@dataclass(frozen=True)
class Layout:
    """The network forecasts origin + scale × its output. That gets its share, and the baseline gets the rest."""

    baseline: Prediction  # the forecast without a network
    inputs: Floats  # (cases, hours, channels), all finite
    origin: Floats  # (cases, horizon) °C, NaN where the network has no say
    scale: Floats  # °C
    share: Floats | float = 1
    limit: float = np.inf  # of an output in training

    def targets(self, outcomes: Floats) -> Floats:
        return np.asarray(np.clip((outcomes - self.origin) / self.scale, -self.limit, self.limit))

    def mean(self, output: Floats) -> Floats:
        blend = (1 - self.share) * self.baseline.mean + self.share * (self.origin + self.scale * output)
        return np.where(np.isnan(self.origin), self.baseline.mean, blend)


class Recipe(Protocol):
    def lessons(self, examples: Examples) -> Examples:
        """Those that the network can learn from."""

    def schedule(self, data: Split) -> Schedule:
        """For these lessons."""

    def prepare(self, data: Split, seed: int) -> State:
        """Learn all but the network. The fact "weighed" names the first channels; the array "importance" ranks them."""

    def update(self, state: State, data: Split, new: Examples) -> State | None:
        """Take in the new part of the data, leaving the network's inputs as it knows them. None if that cannot be."""

    def shape(self, state: State) -> Shape: ...

    def lay_out(self, state: State, cases: Cases) -> Layout: ...


def readings(cases: Cases, variables: Sequence[str], hours: int) -> Floats:
    """(cases, hours, variables), with NaN in the gaps."""
    return np.stack([cases.past(variable, hours) for variable in variables], axis=-1)


def importance_of(state: State) -> tuple[float, ...]:
    return tuple(map(float, state.arrays.get("importance", ())))
