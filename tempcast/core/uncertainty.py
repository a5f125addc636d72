"""Error paths: how a model version went wrong on cases that it was not trained on, over its whole horizon.

Each path is divided by the error size expected for its lead, hour, season and the model's own spread. Multiplied back
for a new case and added to the forecast, the paths are an ensemble. This one mechanism serves every model.
"""

from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats, Ints, carry_forward, known_mean, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY, YEAR
from tempcast.core.ensemble import Ensemble
from tempcast.core.periods import PERIODS
from tempcast.core.prediction import NORMAL, Prediction
from tempcast.core.splits import Examples
from tempcast.core.version import State

_MOST_PATHS = 1920
_MEMBERS = 480  # the paths issued nearest in the day
_CASES_FOR_OFFSETS = 1500
_FEWEST_CASES = 40  # for a regime to get paths of its own
_UNSEEN_REGIME_WIDENING = 1.3
_EPISODE = 2 * DAY  # errors closer than this are not independent
_PRIOR_EPISODES = 4  # the weight of the wide prior
_PRIOR_WIDENING = 1.4
_PATTERN_PRIOR_EPISODES = 20  # the weight of "no daily or seasonal pattern"
_HOURLY_CORRELATION = 0.93  # of the prior's paths


def fit_errors(held_out: Examples, prediction: Prediction, solar_offset: int) -> State:
    """Collect the paths for each regime, the commonest regime first."""
    regime = _regime(prediction)
    names, counts = np.unique(regime, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    regimes = [str(names[at]) for rank, at in enumerate(order) if rank == 0 or counts[at] >= _FEWEST_CASES]
    arrays: dict[str, Floats | Ints] = {}
    for name in regimes:
        rows = regime == name
        arrays |= {f"{name}.{key}": array for key, array in _fit_regime(held_out[rows], prediction[rows]).items()}
    facts = {"regimes": regimes, "offsets": {}, "resolution": _resolution(held_out.outcomes)}
    sample = np.flatnonzero(regime == regimes[0])[scattered(int(counts.max()), _CASES_FOR_OFFSETS)]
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
    episodes = len(np.unique(issued // _EPISODE))
    prior_share = _PRIOR_EPISODES / (_PRIOR_EPISODES + episodes)

    # A model's spread is a standard deviation, and 0.8 of that is the mean size of an error.
    usual = 0.8 if prediction.spread is not None else 2.4 * np.sqrt(1 - np.exp(-held_out.cases.leads / 12))
    size = known_mean(np.abs(errors), axis=0)
    size = np.maximum(np.where(np.isnan(size), usual, size), 0.01)
    pattern = _fit_pattern(valid, np.abs(errors) / size, episodes)
    paths: Floats = errors / size / _modulation(pattern, valid)

    usable = np.flatnonzero(np.isfinite(paths).mean(axis=1) >= 0.75 * np.isfinite(paths).mean())
    kept = usable[np.argsort(issued[usable], kind="stable")][scattered(len(usable), _MOST_PATHS)]
    paths = carry_forward(carry_forward(paths[kept], axis=1)[0][:, ::-1], axis=1)[0][:, ::-1]
    prior = _prior_paths(max(1, round(len(kept) * prior_share / (1 - prior_share))), len(size))
    return {
        "size": (1 - prior_share) * size + prior_share * _PRIOR_WIDENING * np.maximum(size, usual),
        "pattern": pattern,
        "paths": np.clip(np.nan_to_num(np.vstack([paths, prior])), -50, 50).astype(np.float16),
        "hours": np.append(issued[kept], 7 * np.arange(len(prior))) % DAY,
    }


def _fit_offsets(errors: State, held_out: Examples, prediction: Prediction, solar_offset: int) -> dict[str, float]:
    """See Ensemble.offsets. They make the ensemble's highs and lows unbiased on the held-out cases."""
    misses, scales = dict.fromkeys(PERIODS, 0.0), dict.fromkeys(PERIODS, 1e-9)
    for rows, ensemble in ensembles(errors, held_out.cases.issued, prediction):
        for period, leads in ensemble.whole_periods(solar_offset):
            miss = period.observed(held_out.outcomes[rows, leads]) - period.extreme(ensemble.members(leads), 1).mean(1)
            misses[period.kind] += float(np.nansum(miss))
            scales[period.kind] += float(ensemble.scale[~np.isnan(miss), leads].mean(axis=1).sum())
    return {kind: misses[kind] / scales[kind] for kind in PERIODS}


def _resolution(outcomes: Floats) -> float:
    """Whole degrees Celsius or Fahrenheit, or half degrees, where most readings are such."""
    readings = outcomes[~np.isnan(outcomes)]
    fitting = (
        step for step in (1, 5 / 9, 0.5) if np.mean(np.abs(readings - np.rint(readings / step) * step) < 0.06) > 0.8
    )
    return next(fitting, 0.01)


def _prior_paths(count: int, horizon: int) -> Floats:
    """Autocorrelated noise of mean size 1, in mirrored pairs so that it adds no bias."""
    leads = np.arange(horizon)
    mixing = np.linalg.cholesky(_HOURLY_CORRELATION ** np.abs(leads[:, None] - leads))
    half = np.random.default_rng(0).standard_normal(((count + 1) // 2, horizon)) @ mixing.T / 0.8
    return np.vstack([half, -half])


def _fit_pattern(valid: Ints, sizes: Floats, episodes: int) -> Floats:
    """Regress the relative size of errors on the hour and the season, shrinking toward no pattern."""
    known = ~np.isnan(sizes)
    hours, position, counts = np.unique(valid[known], return_inverse=True, return_counts=True)
    basis = _pattern_basis(hours).astype(np.float64)
    if not covers_year(hours):
        basis[:, 4:] = 0
    penalty = np.eye(basis.shape[1]) * (1 + counts.sum() * _PATTERN_PRIOR_EPISODES / episodes / 2)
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
