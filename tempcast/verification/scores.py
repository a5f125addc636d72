"""What is scored, case by case. Error is forecast minus observed, so positive means too warm."""

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.forecast import LEVELS
from tempcast.verification.tally import Score

FAR_TOO_WARM = 2  # °C
INTERVALS = {80: (10, 90), 90: (5, 95)}
_DECILES = range(10, 100, 10)


def error_of(forecast: Floats, observed: Floats) -> Floats:
    """Rounded, so that 2.3 against 0.3 is no more than 2 °C too warm, and an exact hit is neither over nor under."""
    return (forecast - observed).round(6)


def accuracy(error: Floats) -> dict[str, Score]:
    """Bias = mean(e), MAE = mean(|e|), RMSE = √mean(e²), and the share and mean size of errors on either side."""
    over, under = error > 0, error < 0
    return {
        "bias": Score(error),
        "mae": Score(np.abs(error)),
        "rmse": Score(error**2, finish=np.sqrt),
        "over_share": Score(over),
        "over_size": Score(error * over, per=over),
        "under_share": Score(under),
        "under_size": Score(-error * under, per=under),
        "far_over_share": Score(error > FAR_TOO_WARM),
    }


def skill(error: Floats, rival_error: Floats) -> dict[str, Score]:
    """Skill = 1 - RMSE / the rival's RMSE: 1 is perfect, 0 no better than the rival, and below 0 worse."""
    own, rival = error**2, rival_error**2
    return {
        "skill": Score(own, per=rival, finish=lambda ratio: 1 - np.sqrt(ratio)),
        "own_rmse": Score(own, finish=np.sqrt),
        "rival_rmse": Score(rival, finish=np.sqrt),
    }


def uncertainty(quantiles: Floats, observed: Floats) -> dict[str, Score]:
    """Scores of quantiles, given as (cases, levels).

    CRPS is twice the mean pinball loss over the nine deciles (Gneiting and Ranjan 2011). An interval holds its ends.
    An honest quantile has its own share of outcomes below it, and one that equals it counts half.
    """
    errors = dict(zip(LEVELS, error_of(np.ascontiguousarray(quantiles.T), observed), strict=True))
    pinball = sum((np.maximum(errors[level], 0) - level / 100 * errors[level] for level in _DECILES), np.zeros(1))
    scores = {"crps": Score(2 * pinball / len(_DECILES))}
    for size, (lower, upper) in INTERVALS.items():
        scores[f"coverage_{size}"] = Score((errors[lower] <= 0) & (errors[upper] >= 0))
        scores[f"width_{size}"] = Score(errors[upper] - errors[lower])
    return scores | {f"below_q{level}": Score((1 + np.sign(error)) / 2) for level, error in errors.items()}


def timing(hours_late: Ints) -> dict[str, Score]:
    """In hours. A positive bias means that the extreme was forecast later than it came."""
    late = hours_late.astype(float)
    return {"timing_bias": Score(late), "timing_mae": Score(np.abs(late))}


def warnings(chance: Floats, happened: Mask, *, alert_chance: float) -> dict[str, Score]:
    """A chance of at least `alert_chance` is a warning. Brier (1950) = mean((chance - outcome)²); 0 is perfect."""
    warned = chance >= alert_chance
    return {
        "events": Score(happened, total=True),
        "hits": Score(warned & happened, total=True),
        "misses": Score(~warned & happened, total=True),
        "false_alarms": Score(warned & ~happened, total=True),
        "brier": Score((chance - happened) ** 2),
        "mean_chance": Score(chance),
        "event_share": Score(happened),
    }
