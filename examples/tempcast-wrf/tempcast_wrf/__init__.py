"""Registers the source. This file is imported whenever tempcast starts, so it loads nothing heavy."""

from collections.abc import Callable

from tempcast.plugin import SourceSpec, hookimpl


@hookimpl
def register_guidance(register: Callable[[SourceSpec], None]) -> None:
    register(SourceSpec("wrf", "Our own WRF runs, from the server at WRF_URL.", "tempcast_wrf.source:Wrf"))
