"""Error paths: how a model version went wrong on cases that it was not trained on, over its whole horizon.

Each path is divided by the error size expected for its lead, hour, season and the model's own spread. Multiplied back
for a new case and added to the forecast, the paths are an ensemble. This one mechanism serves every model.
"""

from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats, Ints, carry_forward, known_mean, or_zero, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.core.ensemble import Ensemble
from tempcast.core.periods import PERIODS
from tempcast.core.prediction import NORMAL, WITHOUT_READINGS, Prediction
from tempcast.core.splits import Examples
from tempcast.core.version import State

_MOST_PATHS = 1920
_MEMBERS = 480  # the paths issued nearest in the day
_CASES_FOR_OFFSETS = 1500
_FEWEST_CASES = 40  # for a regime to get paths of its own
_UNSEEN_REGIME_WIDENING = 1.3
_MEAN_SIZE = 0.8  # of an error, in standard deviations
# How many days of errors each assumption is worth: the prior size, paths like noise, no bias, and no pattern in size.
_PRIOR_SIZE, _PRIOR_PATHS, _NO_BIAS, _NO_PATTERN = 6, 8, 30, 40
_PRIOR_WIDENING = 1.4  # for a model that gives no spread
_HOURLY_CORRELATION = 0.93  # of the noise


def fit_errors(held_out: Examples, prediction: Prediction, solar_offset: int) -> State:
    """Collect the paths for each regime, the commonest regime first."""
    regime = _regime(prediction)
    names, counts = np.unique(regime, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    regimes = [str(names[at]) for rank, at in enumerate(order) if rank == 0 or counts[at] >= _FEWEST_CASES]
    regimes = regimes or [WITHOUT_READINGS]  # with nothing held out, the paths are noise of the model's own spread
    arrays: dict[str, Floats | Ints] = {}
    for name in regimes:
        rows = regime == name
        arrays |= {f"{name}.{key}": array for key, array in _fit_regime(held_out[rows], prediction[rows]).items()}
    facts = {"regimes": regimes, "offsets": {}, "resolution": _resolution(held_out.outcomes)}
    sample = np.flatnonzero(regime == regimes[0])[scattered(int(counts.max(initial=0)), _CASES_FOR_OFFSETS)]
    offsets = _fit_offsets(State(arrays, facts), held_out[sample], prediction[sample], solar_offset)
    return State(arrays, facts | {"offsets": offsets})


def ensembles(errors: State, issued: Ints, prediction: Prediction) -> Iterator[tuple[Ints, Ensemble]]:
    """Ensembles for the groups of cases that share a regime and an hour of day, each with its rows."""
    regime = _regime(prediction)
    for name in np.unique(regime):
        seen = name in errors.facts["regimes"]
        source = name if seen else errors.facts["regimes"][0]
        size, pattern, paths, hours = (
            errors.arrays[f"{source}.{key}"] for key in ("size", "pattern", "paths", "hours")
        )
        for hour in np.unique(issued[regime == name] % DAY):
            rows = np.flatnonzero((regime == name) & (issued % DAY == hour))
            part, horizon = prediction[rows], prediction.mean.shape[1]
            valid = issued[rows, None] + np.arange(1, horizon + 1)
            scale = _spread(part) * size[:horizon] * _modulation(pattern, valid)
            nearest = np.argsort(np.abs((hours - hour + DAY // 2) % DAY - DAY // 2), kind="stable")[:_MEMBERS]
            widening = 1 if seen else _UNSEEN_REGIME_WIDENING
            members = paths[nearest, :horizon].astype(np.float32)
            offsets, resolution = errors.facts["offsets"], errors.facts["resolution"]
            yield rows, Ensemble(issued[rows], part.mean, scale * widening, members, offsets, resolution)


def _fit_regime(held_out: Examples, prediction: Prediction) -> dict[str, Floats | Ints]:
    issued, valid = held_out.cases.issued, held_out.cases.valid
    errors = (held_out.outcomes - prediction.mean) / _spread(prediction)
    known = ~np.isnan(errors)
    days = len(np.unique(valid[known])) / DAY

    # The size at each lead moves from a prior to the measured one, as more days have been measured at that lead.
    measured = known_mean(np.abs(errors), axis=0)
    if prediction.spread is None:
        prior = _PRIOR_WIDENING * np.fmax(measured, 2.4 * np.sqrt(1 - np.exp(-held_out.cases.leads / 12)))
    else:
        prior = np.full(len(measured), _MEAN_SIZE)
    size = np.maximum(np.where(np.isnan(measured), prior, measured), 0.01)
    days_at_lead = days * known.sum(axis=0) / known.sum(axis=0).max(initial=1).clip(1)
    pattern = _fit_pattern(valid, np.abs(errors) / size, days)
    paths: Floats = errors / size / _modulation(pattern, valid)
    # The mean error of a few days is mostly chance, and would shift every range.
    paths -= or_zero(known_mean(paths, axis=0)) * _NO_BIAS / (_NO_BIAS + days)

    usable = np.flatnonzero(known.sum(axis=1) * len(known) >= 0.75 * known.sum())
    kept = usable[np.argsort(issued[usable], kind="stable")][scattered(len(usable), _MOST_PATHS)]
    added = max(_MEMBERS - len(kept), round(len(kept) * _PRIOR_PATHS / max(days, 1)))
    noise = _noise(len(kept) + added, len(size))
    return {
        "size": (days_at_lead * size + _PRIOR_SIZE * prior) / (days_at_lead + _PRIOR_SIZE),
        "pattern": pattern,
        "paths": np.clip(np.vstack([_bridged(paths[kept], noise[added:]), noise[:added]]), -50, 50).astype(np.float16),
        "hours": np.append(issued[kept], 7 * np.arange(added)) % DAY,
    }


def _bridged(paths: Floats, noise: Floats) -> Floats:
    """Over a gap, a path drifts from its last known value into noise."""
    carried, age = carry_forward(paths, axis=1)
    memory = np.where(np.isnan(carried), 0, _HOURLY_CORRELATION**age)
    bridged: Floats = memory * or_zero(carried) + np.sqrt(1 - memory**2) * noise
    return bridged


def _fit_offsets(errors: State, held_out: Examples, prediction: Prediction, solar_offset: int) -> dict[str, float]:
    """See Ensemble.offsets. They make the ensemble's highs and lows unbiased on the held-out cases."""
    misses, scales = dict.fromkeys(PERIODS, 0.0), dict.fromkeys(PERIODS, 1e-9)
    for rows, ensemble in ensembles(errors, held_out.cases.issued, prediction):
        for period, leads in ensemble.whole_periods(solar_offset):
            miss = period.observed(held_out.outcomes[rows, leads]) - period.extreme(ensemble.members(leads), 1).mean(1)
            misses[period.kind] += float(np.nansum(miss))
            scales[period.kind] += float(ensemble.scale[~np.isnan(miss), leads].mean(axis=1).sum())
    days = len(np.unique(held_out.cases.issued // DAY))
    return {kind: misses[kind] / scales[kind] * days / (days + _NO_BIAS) for kind in PERIODS}


def _resolution(outcomes: Floats) -> float:
    """Whole degrees Celsius or Fahrenheit, or half degrees, where most readings are such."""
    readings = outcomes[~np.isnan(outcomes)]
    for step in (1, 5 / 9, 0.5):
        if np.count_nonzero(np.abs(readings - np.rint(readings / step) * step) < 0.06) > 0.8 * len(readings):
            return step
    return 0.01


def _noise(count: int, horizon: int) -> Floats:
    """Autocorrelated paths of mean size 1, in mirrored pairs so that they add no bias."""
    leads = np.arange(horizon)
    mixing = np.linalg.cholesky(_HOURLY_CORRELATION ** np.abs(leads[:, None] - leads))
    half = np.random.default_rng(0).standard_normal(((count + 1) // 2, horizon)) @ mixing.T
    half /= np.abs(half).mean(axis=0)
    return np.stack([half, -half], axis=1).reshape(-1, horizon)[:count]


def _fit_pattern(valid: Ints, sizes: Floats, days: float) -> Floats:
    """Regress the relative size of errors on the hour and the season, shrinking toward no pattern."""
    known = ~np.isnan(sizes)
    hours, position, counts = np.unique(valid[known], return_inverse=True, return_counts=True)
    basis = _pattern_basis(hours).astype(np.float64)
    if not covers_year(hours):
        basis[:, 4:] = 0
    penalty = np.eye(basis.shape[1]) * (1 + counts.sum() * _NO_PATTERN / max(days, 1) / 2)
    excess = np.bincount(position, sizes[known] - 1, len(hours))
    pattern: Floats = np.linalg.solve(basis.T * counts @ basis + penalty, basis.T @ excess)
    return pattern


def _pattern_basis(hours: Ints) -> Floats:
    daily, annual = harmonics(hours, DAY, 2), harmonics(hours, YEAR, 2)
    crossed = daily[..., ::2, None] * annual[..., None, ::2]
    return np.concatenate([daily, annual, crossed.reshape(*hours.shape, 4)], axis=-1)


def _modulation(pattern: Floats, valid: Ints) -> Floats:
    modulation: Floats = np.maximum(0.3, 1 + _pattern_basis(valid) @ pattern.astype(np.float32))
    return modulation


def _spread(prediction: Prediction) -> Floats:
    return np.ones_like(prediction.mean) if prediction.spread is None else np.maximum(prediction.spread, 0.01)


def _regime(prediction: Prediction) -> np.typing.NDArray[np.str_]:
    return np.full(len(prediction.mean), NORMAL) if prediction.regime is None else prediction.regime
