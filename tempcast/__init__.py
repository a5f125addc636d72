"""Hourly temperature forecasts for any place, with an honest record of their errors."""

from typing import TYPE_CHECKING, Any

from tempcast.core.errors import TempcastError

if TYPE_CHECKING:
    from tempcast.api import Tempcast

__all__ = ["Tempcast", "TempcastError"]


def __getattr__(name: str) -> Any:
    """The API loads pandas, so it is imported on first use and `tempcast --help` stays quick."""
    if name == "Tempcast":
        from tempcast.api import Tempcast

        return Tempcast
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
