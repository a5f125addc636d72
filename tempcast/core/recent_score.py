"""How a model's live forecasts have fared of late."""

from dataclasses import dataclass

RECENT_DAYS = 60


@dataclass(frozen=True)
class RecentScore:
    """Of the forecasts issued in the last RECENT_DAYS."""

    model: str
    mae: float
    bias: float
    hours: int
    provisional: bool
