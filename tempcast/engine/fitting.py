"""From a site's record to a trained version with its error paths. Nothing is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints, known_mean, scattered
from tempcast.core.cases import LONGEST_FILL, cut
from tempcast.core.clock import DAY, YEAR
from tempcast.core.errors import NotEnoughData, TempcastError
from tempcast.core.prediction import Prediction
from tempcast.core.record import Record
from tempcast.core.splits import Examples, Fold, Split, cross_folds, holdout, holdout_cycle
from tempcast.core.uncertainty import fit_errors
from tempcast.core.version import State, Trained, Version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import join, predict_one

LONGEST_TRAINING = 20 * YEAR  # older weather adds little, and belongs to another climate
_HORIZONS_NEEDED = 5  # of history, to leave anything to train on between the held-out blocks
_MOST_TRIALS = {"folds": 3000, "holdout": 1500}
_UNREAD_TRIALS, _UNGUIDED_TRIALS = 300, 1000
_HOURS_WITHHELD = (9, 24, 3 * DAY, 7 * DAY, 7 * DAY)


@dataclass(frozen=True)
class _Trial:
    """Held-out cases. The first `ordinary` are as they came; the rest are copies that lack readings or guidance."""

    examples: Examples
    rows: Ints  # their positions among all examples
    ordinary: int


def fit_version(
    record: Record, model: str, options: Mapping[str, Any], horizon: int, previous: Trained | None = None
) -> Trained:
    """Train on the whole record, continuing from `previous` if given, and collect the errors on held-out cases."""
    lineup = Lineup.of(model, options)
    examples = _examples(record, lineup, horizon)
    issued = examples.cases.issued
    members = [name for name in lineup.members if _days(record) >= lineup.models[name].needs.days]
    counts = [lineup.models[name].needs.folds for name in (lineup.name, *members)]
    folds = cross_folds(issued, horizon, max(2, *counts)) if all(counts) else [holdout(issued, horizon)]
    if not all(fold.train.any() and fold.calibration.any() for fold in folds):
        raise NotEnoughData(f"The history of {record.site.name} has too many gaps to train {lineup.name}. Add more.")
    blocks = 0 if all(counts) else holdout_cycle(issued)
    # Had the blocks moved, the old weights would have seen the new calibration cases.
    starts = previous.states if previous and previous.errors.facts["blocks"] == blocks else {}
    trial = _trial(examples, folds, blended=bool(members), guided=len(record.guidance) > 0 and lineup.guided)

    states = {name: _fit(lineup, name, _all_of(examples), None) for name in lineup.references if name != lineup.name}
    if members:
        held_out = {}
        for name in members:
            states[name], held_out[name] = _rehearse(lineup, name, examples, folds, trial, starts.get(name))
        # A blend may learn only from forecasts that its members made without having seen the outcome.
        examples = replace(trial.examples, cases=trial.examples.cases.with_members(held_out))
        folds = [_for_blend(fold, trial.rows, crossed=all(counts)) for fold in folds]
        trial = replace(trial, examples=examples, rows=np.arange(len(examples)))
    states[lineup.name], prediction = _rehearse(lineup, lineup.name, examples, folds, trial, starts.get(lineup.name))

    calibration = np.flatnonzero(np.any([fold.calibration for fold in folds], axis=0)[trial.rows])
    errors = fit_errors(trial.examples[calibration], prediction[calibration], record.site.solar_offset)
    ordinary = calibration[calibration < trial.ordinary]
    scored, observed = trial.examples[ordinary], record.truth.observed
    version = Version(
        lineup.name,
        dict(options),
        horizon,
        first=int(observed[0]),
        last=int(observed[-1]),
        rmse=_rmse(prediction.mean[ordinary], scored),
        persistence_rmse=_rmse(predict_one(lineup, "persistence", states["persistence"], scored.cases).mean, scored),
        guided=lineup.guided and len(record.guidance) > 0,
        code=lineup.code,
        trained_at=clock.now(),
    )
    facts = {**errors.facts, "blocks": blocks, "variables": scored.cases.variables}
    return Trained(version, states, replace(errors, facts=facts))


def _examples(record: Record, lineup: Lineup, horizon: int) -> Examples:
    name, needed = record.site.name, max(lineup.needs.days, -(-_HORIZONS_NEEDED * horizon // DAY))
    if _days(record) < needed:
        raise NotEnoughData(
            f"{lineup.name} needs {needed} days of history to learn {horizon}-hour forecasts, and {name} has "
            f"{int(_days(record))} in the training period. Fetch or import more."
        )
    if lineup.needs.guidance and not lineup.members and not len(record.guidance):
        raise NotEnoughData(
            f"{lineup.name} needs guidance, and {name} has none in the training period. "
            "Get it with `tempcast fetch` or `tempcast import --guidance`."
        )
    observed = record.truth.observed
    hours_of_day = np.unique(observed % DAY)
    if (unseen := np.diff(hours_of_day, append=hours_of_day[0] + DAY).max() - 1) > LONGEST_FILL:
        raise NotEnoughData(
            f"{name} has no readings at all for {unseen} hours of the day, so its lows or highs would be guesses. "
            "Import readings from around the clock."
        )
    issued = np.arange(max(observed[0], observed[-1] - LONGEST_TRAINING), observed[-1])
    cases = cut(record, issued, horizon, lineup.window)
    cases = cases[~np.isnan(cases.past("t2m", 1)[:, 0])]
    examples = Examples(cases, record.truth.t2m_at(cases.valid).astype(np.float32))
    return examples[np.flatnonzero(np.isfinite(examples.outcomes).any(axis=1))]


def _days(record: Record) -> float:
    """How many days the readings fill, counting gaps of up to three hours as filled."""
    observed = record.truth.observed
    return float(np.minimum(np.diff(observed), 3).sum() + 1) / DAY


def _trial(examples: Examples, folds: list[Fold], *, blended: bool, guided: bool) -> _Trial:
    held_out = np.flatnonzero(np.any([fold.calibration | (fold.validation & blended) for fold in folds], axis=0))
    # Guidance usually covers only the last part of the history, and that part is what live forecasts are like.
    covered = held_out[examples.cases[held_out].has_guidance] if guided else held_out[:0]
    typical = covered if len(covered) else held_out
    ordinary = typical[scattered(len(typical), _MOST_TRIALS["folds" if len(folds) > 1 else "holdout"])]
    unread = typical[scattered(len(typical), _UNREAD_TRIALS)]
    unguided = held_out[scattered(len(held_out), _UNGUIDED_TRIALS)] if len(covered) else held_out[:0]
    rows = np.concatenate([ordinary, unread, unguided])
    copy = np.repeat([0, 1, 2], [len(ordinary), len(unread), len(unguided)])
    withheld = np.where(copy == 1, np.resize(_HOURS_WITHHELD, len(rows)), 0)
    chosen = examples[rows]
    cases = chosen.cases.without_readings(withheld).without_guidance(copy == 2)
    return _Trial(replace(chosen, cases=cases), rows, len(ordinary))


def _for_blend(fold: Fold, rows: Ints, *, crossed: bool) -> Fold:
    train = fold.train if crossed else fold.validation
    return Fold(train[rows], np.zeros(len(rows), bool), fold.calibration[rows])


def _rehearse(
    lineup: Lineup, name: str, examples: Examples, folds: list[Fold], trial: _Trial, start: State | None
) -> tuple[State, Prediction]:
    """A model's final state, and its forecasts of the trial, each by a fit that had not seen that case."""
    refitted = lineup.models[name].needs.folds > 0
    parts, order = [], []
    for fold in folds:
        state = _fit(lineup, name, fold.split(examples), None if refitted else start)
        rows = np.flatnonzero(fold.calibration[trial.rows]) if len(folds) > 1 else np.arange(len(trial.rows))
        parts.append(predict_one(lineup, name, state, trial.examples.cases[rows]))
        order.append(rows)
    if refitted:
        state = _fit(lineup, name, _all_of(examples), start)
    return state, join(parts)[np.argsort(np.concatenate(order))]


def _all_of(examples: Examples) -> Split:
    return Split(examples, examples[:0])


def _fit(lineup: Lineup, name: str, data: Split, start: State | None) -> State:
    state = lineup.models[name].fit(data, start)
    if not all(np.isfinite(array).all() for array in state.arrays.values()):
        raise TempcastError(f"Training {name} diverged, so it was not saved. Try its default options.")
    return state


def _rmse(mean: Floats, examples: Examples) -> float:
    return round(float(np.sqrt(known_mean((mean - examples.outcomes) ** 2))), 4)
