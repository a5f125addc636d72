"""Everything that a plugin needs to add a model or a source."""

from tempcast.core.cases import Cases
from tempcast.core.prediction import Prediction
from tempcast.core.splits import Examples, Split
from tempcast.core.version import State
from tempcast.plugin.hookspecs import hookimpl
from tempcast.plugin.model import Model, ModelSpec, Needs
from tempcast.plugin.source import Chunk, Request, ServiceError, Source, SourceSpec, Unavailable
lazy from tempcast.plugin.options import Options
lazy from tempcast.plugin.quota import Quota

__all__ = [
    "Cases",
    "Chunk",
    "Examples",
    "Model",
    "ModelSpec",
    "Needs",
    "Options",
    "Prediction",
    "Quota",
    "Request",
    "ServiceError",
    "Source",
    "SourceSpec",
    "Split",
    "State",
    "Unavailable",
    "hookimpl",
]
