"""Registers the model. This file is imported whenever tempcast starts, so it loads nothing heavy."""

from collections.abc import Callable

from tempcast.plugin import ModelSpec, hookimpl


@hookimpl
def register_models(register: Callable[[ModelSpec], None]) -> None:
    register(ModelSpec("analog", "What followed the most similar days of the past.", "tempcast_analog.model:Analog"))
