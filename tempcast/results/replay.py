"""What a backtest did."""

from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.forecast import Run


@dataclass(frozen=True)
class Replay:
    run: Run
    issues: int
    first: Hour
    last: Hour
    rmse: float  # over all leads
