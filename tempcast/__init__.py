"""Hourly temperature forecasts for any place, with an honest record of their errors."""

from tempcast.core.errors import TempcastError
lazy from tempcast.api import Tempcast

__all__ = ["Tempcast", "TempcastError"]
