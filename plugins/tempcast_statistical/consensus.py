"""One curve from any subset of weather models: each loses its usual bias, and the steadier ones count for more.

Removing the biases first keeps the curve from jumping when a model comes or goes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.core.guidance import Outlook
from tempcast.learning.regression import Ridge, crossed
from tempcast.plugin import State

_PRIOR_DAYS = 2  # the weight of "no bias"
_FEWEST_DAYS = 3  # for a model to count as known
_LEFT_BEHIND = 36  # hours older than the freshest model
_TERMS = 15


@dataclass(frozen=True)
class Consensus:
    t2m: Floats  # (cases, leads), NaN where no model has a value
    corrected: Floats  # (cases, leads, models) each without its bias
    support: Floats  # (cases, leads) the share of the known models' weight that is present


def current(outlook: Outlook) -> Outlook:
    """Without the models that have stopped arriving, whose last run would otherwise count as much as a new one."""
    stale = outlook.age > np.fmin.reduce(outlook.age, axis=2, initial=np.nan, keepdims=True) + _LEFT_BEHIND
    if not stale.any():
        return outlook
    fields = (outlook.t2m, outlook.d2m, outlook.wind, outlook.cloud, outlook.direction, outlook.age)
    return Outlook(outlook.models, *(np.where(stale, np.nan, field) for field in fields))


def fit_consensus(outlook: Outlook, valid: Ints, outcomes: Floats) -> State:
    """Rows of `bias` and `weight` are the known models, and last what to assume of an unknown one."""
    errors = outlook.t2m - outcomes[:, :, None]
    names, biases, variances = [], [], []
    for position, name in enumerate(outlook.models):
        known = ~np.isnan(errors[:, :, position])
        hours, error = valid[known], errors[:, :, position][known]
        days = len(np.unique(hours // DAY))
        if days >= _FEWEST_DAYS:
            basis = _basis(hours)
            if not covers_year(hours):
                basis[:, _TERMS // 3 :] = 0
            bias = Ridge(basis).solve(error[:, None], _PRIOR_DAYS * len(hours) / days)[:, 0]
            names.append(name)
            biases.append(bias)
            variances.append(np.mean((error - basis @ bias) ** 2) + 0.1)
    # Much of a bias is the site's own, so a newcomer probably shares part of it.
    biases.append(0.7 * np.mean(biases, axis=0) if biases else np.zeros(_TERMS))
    variances.append(1.2 * max(variances, default=1))
    weights = (min(variances) / np.array(variances, np.float32)) ** 2
    return State({"bias": np.array(biases, np.float32), "weight": weights}, {"models": names})


def combine(state: State, outlook: Outlook, valid: Ints) -> Consensus:
    known = state.facts["models"]
    rows = [known.index(name) if name in known else len(known) for name in outlook.models]
    first = valid.min(initial=valid.max(initial=0))
    biases = _basis(np.arange(first, valid.max(initial=first) + 1)) @ state.arrays["bias"][rows].T
    corrected = outlook.t2m - biases[valid - first]
    present, weights = ~np.isnan(corrected), state.arrays["weight"][rows]
    with np.errstate(invalid="ignore"):
        t2m = np.where(present, corrected, 0) @ weights / (present @ weights)
    support = present @ (weights * np.less(rows, len(known))) / max(state.arrays["weight"][:-1].sum(), 1e-6)
    return Consensus(t2m, corrected, support)


def departures(state: State, models: Sequence[str], values: Floats, mean: Floats) -> Floats:
    """How far each known model lies from the mean, (cases, leads, known models). 0 where it is absent."""
    to_known = np.array([[name == known for known in state.facts["models"]] for name in models], np.float32)
    apart: Floats = np.nan_to_num(values - mean[:, :, None]) @ to_known.reshape(len(models), len(state.facts["models"]))
    return apart


def _basis(hours: Ints) -> Floats:
    return crossed(harmonics(hours, DAY, 2), harmonics(hours, YEAR, 1))
