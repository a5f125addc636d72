"""What a model learns from: every past hour as an issue time, with what happened next."""

import numpy as np

from tempcast.core.cases import LONGEST_FILL, cut
from tempcast.core.clock import DAY, Hour
from tempcast.core.errors import NotEnoughData
from tempcast.core.record import Record
from tempcast.core.splits import Examples
from tempcast.engine.lineup import Lineup

_HORIZONS_NEEDED = 5  # of history, to leave anything to train on between the held-out blocks


def examples_of(record: Record, since: Hour, horizon: int, window: int) -> Examples:
    """The issue hours that have a reading, and at least one more within the horizon."""
    observed = record.truth.observed
    issued = np.arange(max(observed[0], since), observed[-1])
    cases = cut(record, issued, horizon, window)
    cases = cases[~np.isnan(cases.past("t2m", 1)[:, 0])]
    examples = Examples(cases, record.truth.t2m_at(cases.valid).astype(np.float32))
    return examples[np.flatnonzero(np.isfinite(examples.outcomes).any(axis=1))]


def check_enough(record: Record, lineup: Lineup, horizon: int) -> None:
    name, needed = record.site.name, max(lineup.needs.days, -(-_HORIZONS_NEEDED * horizon // DAY))
    if days_of(record) < needed:
        raise NotEnoughData(
            f"{lineup.name} needs {needed} days of history to learn {horizon}-hour forecasts, and {name} has "
            f"{int(days_of(record))} in the training period. Fetch or import more."
        )
    if lineup.needs.guidance and not lineup.members and not len(record.guidance):
        raise NotEnoughData(
            f"{lineup.name} needs guidance, and {name} has none in the training period. "
            "Get it with `tempcast fetch` or `tempcast import --guidance`."
        )
    hours_of_day = np.unique(record.truth.observed % DAY)
    if (unseen := np.diff(hours_of_day, append=hours_of_day[0] + DAY).max() - 1) > LONGEST_FILL:
        raise NotEnoughData(
            f"{name} has no readings at all for {unseen} hours of the day, so its lows or highs would be guesses. "
            "Import readings from around the clock."
        )


def days_of(record: Record) -> float:
    """How many days the readings fill, counting gaps of up to three hours as filled."""
    return float(np.minimum(np.diff(record.truth.observed), 3).sum() + 1) / DAY
