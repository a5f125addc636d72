"""How the last weeks' forecasts fared, in a few figures that are quick to work out."""

from dataclasses import dataclass

import numpy as np

from tempcast.core.clock import DAY
from tempcast.verification.scorecard import Scorecard

RECENT_DAYS = 60  # enough to name a winner, and to hold the last fortnight against earlier scores


@dataclass(frozen=True)
class RecentScore:
    model: str
    mae: float
    bias: float
    hours: int
    provisional: bool


def recent_score(card: Scorecard) -> RecentScore | None:
    """Of the last RECENT_DAYS of the card's forecasts. None if no hour of those is scored."""
    issued = card.forecasts.issued
    errors = card.errors[card.scored & (issued > issued[-1] - RECENT_DAYS * DAY)[:, None]]
    if not len(errors):
        return None
    return RecentScore(
        card.name, float(np.abs(errors).mean()), float(errors.mean()), len(errors), card.truth.provisional
    )
