"""The model interface."""

from dataclasses import dataclass
from typing import Protocol

from tempcast.core.cases import Cases
from tempcast.core.prediction import Prediction
from tempcast.core.splits import Split
from tempcast.core.version import State


@dataclass(frozen=True)
class ModelSpec:
    name: str
    summary: str
    target: str  # "module:Class", imported on first use
    libraries: tuple[str, ...] = ()  # optional ones that it needs, by the name that both `import` and pip know


@dataclass(frozen=True)
class Needs:
    window: int = 24  # hours of history that each case holds
    days: int = 10  # the least history to train on
    guidance: bool = False  # whether it reads guidance
    members: tuple[str, ...] = ()  # models whose forecasts arrive in `cases.members`, held out during training
    # 0: fit once, with validation blocks, and never on the calibration blocks. A model that is cheap to fit may ask
    # for 2 or more: it is fitted once for each fold to collect its errors, and then on everything.
    folds: int = 0
    # Where the site has guidance, it needs no history at all: `fit` may then get few examples, or none. Since none can
    # be spared for good, it is then fitted in folds, whatever `folds` says.
    starts_from_guidance: bool = False
    guidance_is_optional: bool = False  # whether it also trains at a site that has none


class Model(Protocol):
    """Built as `Class(options)`, where `Class.Options` is a subclass of Options; without one, as `Class()`.

    `Class.Options` may be "module:Class" instead. It is then loaded, and passed, only when an option is set.
    """

    @property
    def needs(self) -> Needs: ...

    def fit(self, data: Split, start: State | None) -> State:
        """Learn from the examples. `start` is the stored state when updating. Raise NotEnoughData to decline."""

    def predict(self, state: State, cases: Cases) -> Prediction:
        """Forecast every lead of every case, each from its own inputs alone."""
