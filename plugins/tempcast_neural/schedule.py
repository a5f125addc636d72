"""How long a network trains, and how fast it learns at each step."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tempcast_neural.optimisers import Optimiser

_WARM_UP = 0.2  # the share of a cycle in which the rate rises


@dataclass(frozen=True)
class Schedule:
    optimiser: Optimiser
    rate: float  # at its highest
    course: Literal["constant", "decay", "cycle"]
    batch: int
    epochs: int
    patience: int  # epochs without a better validation loss before it stops
    sample: int | None = None  # cases drawn for an epoch; by default all
    checked: int | None = None  # the most validation cases; by default all
    channel_dropout: float = 0  # the share of its input channels that each case loses in training

    def rates(self, cases: int) -> Iterator[float]:
        """The learning rate for each step."""
        steps = self.epochs * -(-min(cases, self.sample or cases) // self.batch)
        for step in range(steps):
            match self.course:
                case "constant":
                    yield self.rate
                case "decay":
                    yield self.rate / (1 + step * self.rate / self.epochs)
                case "cycle":
                    done = (step + 0.5) / steps
                    yield self.rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
