"""How the last weeks' forecasts fared: a few figures that are quick to work out, and each night and day."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tempcast.core.clock import Hour
from tempcast.core.forecast import Forecasts
from tempcast.core.periods import PERIODS
from tempcast.core.recent_score import RecentScore
from tempcast.verification.extremes import pair_extremes
from tempcast.verification.truth import Truth

LATEST_DAYS = 14

Result = Literal["hit", "miss", "false alarm", "quiet"]
_RESULTS: dict[tuple[bool, bool], Result] = {  # by whether it was warned of, and whether it happened
    (True, True): "hit",
    (False, True): "miss",
    (True, False): "false alarm",
    (False, False): "quiet",
}


def recent_score(model: str, forecasts: NDArray[np.void], since: Hour, *, provisional: bool) -> RecentScore | None:
    """From PER_FORECAST records. None if no hour since then is scored."""
    recent = forecasts[forecasts["issued"] >= since]
    if not (hours := int(recent["hours"].sum())):
        return None
    return RecentScore(
        model, float(recent["size"].sum() / hours), float(recent["error"].sum() / hours), hours, provisional
    )


@dataclass(frozen=True)
class Outcome:
    """A night's low or a day's high, by the forecast that its warning is judged by."""

    start: Hour
    issued: Hour
    t2m: float
    q10: float
    q90: float
    threshold: float
    chance: float
    observed: float
    provisional: bool
    result: Result


@dataclass(frozen=True)
class Latest:
    """A run's counted forecasts from its last LATEST_DAYS, or from a chosen period, and what happened."""

    forecasts: Forecasts
    nearby: Forecasts  # with those of the day before and the day after
    truth: Truth
    alert_chance: float

    def outcomes(self, kind: str) -> list[Outcome]:
        """Of the observed nights (kind "low") or days ("high"), oldest first."""
        outcomes = []
        for provisional in (False, True):
            truth = Truth(self.truth.history, self.truth.clock, provisional)
            pairs = pair_extremes(self.forecasts, PERIODS[kind], truth)
            pairs = pairs[pairs.ahead == 1]
            pairs = pairs[pairs.last_of_each]
            names = ["start", "issued", "t2m", "q10", "q90", "threshold", "chance"]
            records = [dict(zip(names, record, strict=True)) for record in pairs.records[names].tolist()]
            for record, observed, happened in zip(
                records, pairs.observed.tolist(), pairs.happened.tolist(), strict=True
            ):
                result = _RESULTS[record["chance"] >= self.alert_chance, happened]
                outcomes.append(Outcome(**record, observed=observed, provisional=provisional, result=result))
        return sorted(outcomes, key=lambda outcome: outcome.start)
