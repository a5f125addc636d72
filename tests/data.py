"""Real series from the shared folder, read without the product's own reader."""

from benchmarks.protocol import read_guidance, read_history, seconds

__all__ = ["hour", "read_guidance", "read_history", "seconds"]


def hour(time):
    return int(seconds([time])[0]) // 3600
