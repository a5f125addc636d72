"""What a model returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask

NORMAL = "normal"
WITHOUT_GUIDANCE = "without guidance"
WITHOUT_READINGS = "without recent readings"


@dataclass(frozen=True)
class Prediction:
    mean: Floats  # (cases, horizon) °C, all finite
    spread: Floats | None = None  # (cases, horizon) the expected size of the error, which scales the error paths
    regime: NDArray[np.str_] | None = None  # (cases,) anything but NORMAL marks a fallback, with its own error paths
    explanation: Mapping[str, Floats] = field(default_factory=dict)  # named arrays of (cases, ...) for `explain`
    notes: tuple[str, ...] = ()  # sentences on the batch, shown with a single forecast

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return replace(
            self,
            mean=self.mean[rows],
            spread=None if self.spread is None else self.spread[rows],
            regime=None if self.regime is None else self.regime[rows],
            explanation={name: values[rows] for name, values in self.explanation.items()},
        )


def join(parts: Sequence[Prediction]) -> Prediction:
    """Predictions for successive cases as one."""
    first = parts[0]
    return replace(
        first,
        mean=np.concatenate([part.mean for part in parts]),
        spread=None if first.spread is None else np.concatenate([np.asarray(part.spread) for part in parts]),
        regime=None if first.regime is None else np.concatenate([np.asarray(part.regime) for part in parts]),
        explanation={name: np.concatenate([part.explanation[name] for part in parts]) for name in first.explanation},
    )
