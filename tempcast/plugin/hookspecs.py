"""The hooks that a module in the `tempcast` entry-point group may implement."""

from collections.abc import Callable

import pluggy

from tempcast.plugin.model import ModelSpec
from tempcast.plugin.source import SourceSpec

hookspec = pluggy.HookspecMarker("tempcast")
hookimpl = pluggy.HookimplMarker("tempcast")


@hookspec
def register_models(register: Callable[[ModelSpec], None]) -> None:
    """Call `register` once for each model."""


@hookspec
def register_sources(register: Callable[[SourceSpec], None]) -> None:
    """Call `register` once for each source of history."""


@hookspec
def register_guidance(register: Callable[[SourceSpec], None]) -> None:
    """Call `register` once for each source of guidance. Every site is fetched from all of them."""
