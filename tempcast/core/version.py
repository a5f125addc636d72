"""A trained model, complete enough to forecast with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from tempcast.core.clock import Hour, Instant


@dataclass(frozen=True)
class State:
    """What a model learned: numeric arrays, and facts that JSON can hold."""

    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Version:
    model: str
    options: Mapping[str, Any]  # those that the user set
    horizon: int
    first: Hour  # the period of the data
    last: Hour
    rmse: float | None  # on the calibration blocks; None if they were too few to tell
    persistence_rmse: float | None  # on the same cases
    guided: bool  # whether there was guidance to learn from
    code: str  # the plugin's version and a hash of its source
    trained_at: Instant = 0  # 0 until stored
    id: int = 0  # 0 until stored

    @property
    def relative_error(self) -> float | None:
        """As a share of persistence's."""
        return None if self.rmse is None else self.rmse / max(self.persistence_rmse or 0, 0.01)


@dataclass(frozen=True)
class Trained:
    version: Version
    states: Mapping[str, State]  # by model name: the model, its members and the references
    errors: State  # see core.uncertainty
    sample: State = field(default_factory=State)  # of the data that it learned from; see engine.training
    extension: Trained | None = None  # the same model trained for a longer horizon, which gives the later hours

    @property
    def horizon(self) -> int:
        return (self.extension or self).version.horizon
