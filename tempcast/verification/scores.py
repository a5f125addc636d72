"""What is scored, case by case. Error is forecast minus observed, so positive means too warm.

Each function gives a term for each score and case. A score is the mean of its terms unless FORMULAS says otherwise,
and a term that is NaN leaves its case out.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tempcast.core.arrays import Floats, Mask
from tempcast.core.forecast import LEVELS

Terms = dict[str, Floats]

FAR_TOO_WARM = 2  # °C
INTERVALS = {80: (10, 90), 90: (5, 95)}
QUANTILE_SHARES = tuple(f"below_q{level}" for level in LEVELS)
WARNING_COUNTS = ("events", "hits", "misses", "false_alarms")

_DECILES = np.array([level % 10 == 0 for level in LEVELS])


@dataclass(frozen=True)
class Formula:
    """How a score's terms become its value. Its interval stays within the values that it can take."""

    values: Literal["any", "positive", "share"] = "positive"
    finish: Literal["mean", "root", "skill", "total"] = "mean"
    per: str | None = None  # divide by the sum of that score's terms, not by the number of cases


FORMULAS = defaultdict(
    Formula,
    dict.fromkeys(["bias", "timing_bias"], Formula("any"))
    | dict.fromkeys(["rmse", "own_rmse", "rival_rmse"], Formula(finish="root"))
    | dict.fromkeys(["over_share", "under_share", "far_over_share", *QUANTILE_SHARES], Formula("share"))
    | dict.fromkeys(["coverage_80", "coverage_90", "brier", "mean_chance", "event_share"], Formula("share"))
    | {f"{whose}{count}": Formula(finish="total") for whose in ("", "own_", "rival_") for count in WARNING_COUNTS}
    | {"skill": Formula(finish="skill", per="rival_rmse")},
)


def error_of(forecast: Floats, observed: Floats) -> Floats:
    """Rounded, so that 2.3 against 0.3 is no more than 2 °C too warm, and an exact hit is neither over nor under."""
    return (forecast - observed).round(6)


def accuracy(error: Floats) -> Terms:
    """Bias = mean(e), MAE = mean(|e|), RMSE = √mean(e²), and the share and mean size of errors on either side."""
    over, under = error > 0, error < 0
    return {
        "bias": error,
        "mae": np.abs(error),
        "rmse": error**2,
        "over_share": 1.0 * over,
        "over_size": np.where(over, error, np.nan),
        "under_share": 1.0 * under,
        "under_size": np.where(under, -error, np.nan),
        "far_over_share": 1.0 * (error > FAR_TOO_WARM),
    }


def skill(error: Floats, rival_error: Floats) -> Terms:
    """Skill = 1 - RMSE / the rival's RMSE: 1 is perfect, 0 no better than the rival, and below 0 worse."""
    return {"skill": error**2} | side_by_side({"rmse": error**2}, {"rmse": rival_error**2})


def side_by_side(own: Terms, rival: Terms) -> Terms:
    """Two forecasters' scores, each on the cases where both have it."""
    return {
        f"{whose}_{name}": np.where(np.isnan(other[name]), np.nan, terms[name])
        for name in own
        for whose, terms, other in (("own", own, rival), ("rival", rival, own))
    }


def crps(quantile_errors: Floats) -> Floats:
    """Twice the mean pinball loss over the nine deciles (Gneiting and Ranjan 2011). Levels are on the last axis."""
    errors = quantile_errors[..., _DECILES]
    pinball: Floats = np.maximum(errors, 0) - np.array(LEVELS)[_DECILES] / 100 * errors
    return 2 * pinball.mean(axis=-1)


def uncertainty(quantile_errors: Floats) -> Terms:
    """Scores of quantiles, from their errors (cases, levels). A level that is NaN drops the scores that need it.

    An interval holds its ends. An honest quantile has its own share of outcomes below it, and a tie counts half.
    """
    errors = dict(zip(LEVELS, quantile_errors.T, strict=True))
    terms = {"crps": crps(quantile_errors)}
    for size, (lower, upper) in INTERVALS.items():
        width = errors[upper] - errors[lower]
        terms[f"coverage_{size}"] = np.where(np.isnan(width), np.nan, (errors[lower] <= 0) & (errors[upper] >= 0))
        terms[f"width_{size}"] = width
    return terms | dict(zip(QUANTILE_SHARES, (1 + np.sign(quantile_errors.T)) / 2, strict=True))


def timing(hours_late: Floats) -> Terms:
    """In hours. A positive bias means that the extreme was forecast later than it came."""
    return {"timing_bias": hours_late, "timing_mae": np.abs(hours_late)}


def warnings(chance: Floats, happened: Mask, *, alert_chance: float) -> Terms:
    """A chance of at least `alert_chance` is a warning. Brier (1950) = mean((chance - outcome)²); 0 is perfect."""
    warned = chance >= alert_chance
    return {
        "events": 1.0 * happened,
        "hits": 1.0 * (warned & happened),
        "misses": 1.0 * (~warned & happened),
        "false_alarms": 1.0 * (warned & ~happened),
        "brier": (chance - happened) ** 2,
        "mean_chance": chance,
        "event_share": 1.0 * happened,
    }
