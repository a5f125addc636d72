"""What a model weighed when it made a forecast."""

from collections.abc import Mapping
from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.site import Site


@dataclass(frozen=True)
class Explanation:
    site: Site
    model: str
    version: int
    issued: Hour
    by_variable: Mapping[str, Mapping[str, float]]  # "importance" and "feature_attention", if the model has them
    by_hour: Mapping[Hour, float]  # the attention paid to each past hour, oldest first
