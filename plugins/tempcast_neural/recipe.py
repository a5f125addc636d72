"""A recipe is everything about a model except its network: the inputs, the target and the schedule."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.plugin import Cases, Examples, Needs, Split, State
from tempcast_neural.network import Shape
from tempcast_neural.schedule import Schedule


class Recipe(Protocol):
    """A forecast is `baseline` + the state's array "scale" × the network's output for `inputs`."""

    @property
    def needs(self) -> Needs: ...

    @property
    def schedule(self) -> Schedule: ...

    def prepare(self, data: Split, seed: int) -> State:
        """Learn all but the network. The fact "variables" names the inputs, and the array "importance" ranks them."""

    def update(self, state: State, new: Examples) -> State:
        """Take in new examples, in a way that leaves the network's inputs as it knows them."""

    def shape(self, state: State) -> Shape: ...

    def inputs(self, state: State, cases: Cases) -> Floats:
        """(cases, hours, channels), all finite."""

    def baseline(self, state: State, cases: Cases) -> Floats:
        """(cases, horizon) °C."""


def readings(cases: Cases, variables: Sequence[str], hours: int) -> Floats:
    """(cases, hours, variables), with NaN in the gaps."""
    return np.stack([cases.past(variable, hours) for variable in variables], axis=-1)
