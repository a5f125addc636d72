"""What a model weighed when it made a forecast."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from tempcast.core.clock import Hour
from tempcast.core.guidance import GUIDANCE_INPUTS
from tempcast.core.history import VARIABLES
from tempcast.core.site import Site
from tempcast.core.summary import Issued

_INPUTS = VARIABLES + GUIDANCE_INPUTS


@dataclass(frozen=True)
class Explanation:
    site: Site
    model: str
    version: int
    issued: Hour
    by_variable: Mapping[str, Mapping[str, float]]  # "importance" and "feature_attention", if the model has them
    by_hour: Mapping[Hour, float]  # the attention paid to each past hour and then each coming one, oldest first

    @classmethod
    def of(cls, issued: Issued) -> Self:
        """A plugin's arrays of other names or lengths mean something else, and are left out."""
        forecast, arrays = issued.forecast, issued.summary.explanation
        hour, past = int(forecast.issued[0]), arrays.get("attention", [])
        by_variable = {
            kind: dict(zip(_INPUTS, arrays[kind], strict=False))
            for kind in ("importance", "feature_attention")
            if len(arrays.get(kind, ())) in (len(VARIABLES), len(_INPUTS))
        }
        by_hour = dict(enumerate(past + arrays.get("attention_ahead", []), start=hour + 1 - len(past)))
        return cls(issued.site, forecast.run.model, int(forecast.version[0]), hour, by_variable, by_hour)

    @property
    def has_weights(self) -> bool:
        return bool(self.by_variable or self.by_hour)

    @property
    def weighed(self) -> dict[str, list[float]]:
        """Each variable that has any weight, with its weight of each kind."""
        kinds = self.by_variable.values()
        rows = {variable: [weights.get(variable, 0) for weights in kinds] for variable in _INPUTS}
        return {variable: row for variable, row in rows.items() if any(row)}
