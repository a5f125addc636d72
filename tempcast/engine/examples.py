"""What a model learns from, and whether a site has enough of it."""

import numpy as np

from tempcast.core.cases import LONGEST_FILL, cut
from tempcast.core.clock import DAY, Hour
from tempcast.core.errors import NotEnoughData
from tempcast.core.record import Record
from tempcast.core.splits import Examples
from tempcast.engine.lineup import Lineup

_HORIZONS_NEEDED = 5  # of history, to leave anything to train on between the held-out blocks


def examples_of(record: Record, first: Hour, last: Hour, horizon: int, window: int) -> Examples:
    """The issue hours that have a reading, and at least one more within the horizon. There may be none."""
    cases = cut(record, np.arange(first, last + 1), horizon, window)
    cases = cases[~np.isnan(cases.past("t2m", 1)[:, 0])]
    examples = Examples(cases, record.truth.t2m_at(cases.valid).astype(np.float32))
    return examples[np.flatnonzero(np.isfinite(examples.outcomes).any(axis=1))]


def trainable_members(record: Record, lineup: Lineup, horizon: int) -> list[str]:
    """The members of a blend that the record can train. Raise NotEnoughData if it cannot train the model itself."""
    name, site = lineup.name, record.site.name
    if lack := _lack_of_history(record, lineup, name, horizon):
        raise NotEnoughData(lack)
    if lineup.needs.guidance and not (lineup.needs.guidance_is_optional or lineup.members or len(record.guidance)):
        raise NotEnoughData(
            f"{name} needs guidance, and {site} has none in the training period. "
            "Get it with `tempcast fetch` or `tempcast import --guidance`."
        )
    return [member for member in lineup.members if not _lack_of_history(record, lineup, member, horizon)]


def _lack_of_history(record: Record, lineup: Lineup, name: str, horizon: int) -> str | None:
    """Why the readings are too few for this model, if they are."""
    needs, site, observed = lineup.models[name].needs, record.site.name, record.truth.observed
    if needs.starts_from_guidance and len(record.guidance):
        return None
    or_guidance = ", or get guidance with `tempcast fetch`" if needs.starts_from_guidance else ""
    # Gaps of up to three hours count as filled.
    days = (np.minimum(np.diff(observed), 3).sum() + 1) // DAY
    needed = max(needs.days, -(-_HORIZONS_NEEDED * horizon // DAY))
    if days < needed:
        return (
            f"{name} needs {needed} days of history to learn {horizon}-hour forecasts, and {site} has "
            f"{days} in the training period. Fetch or import more{or_guidance}."
        )
    hours_of_day = np.unique(observed % DAY)
    if (unseen := np.diff(hours_of_day, append=hours_of_day[0] + DAY).max() - 1) > LONGEST_FILL:
        return (
            f"{site} has no readings at all for {unseen} hours of the day, so its lows or highs would be guesses. "
            f"Import readings from around the clock{or_guidance}."
        )
    return None
