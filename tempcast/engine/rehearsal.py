"""Training a model, and having it forecast cases that it was not trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tempcast.core.arrays import Ints, scattered
from tempcast.core.clock import DAY
from tempcast.core.errors import NotEnoughData, TempcastError
from tempcast.core.prediction import Prediction, join
from tempcast.core.splits import Examples, Fold, Split, cross_folds, holdout, holdout_cycle
from tempcast.core.version import State
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import predict_one

_CHEAP_TRIALS, _COSTLY_TRIALS = 3000, 1300  # forecasts cost more with guidance or from a network
_UNREAD_TRIALS, _UNGUIDED_TRIALS = 200, 800
_GUIDED_FOLDS = 3
_HOURS_WITHHELD = (9, 24, 3 * DAY, 7 * DAY, 7 * DAY)


@dataclass(frozen=True)
class Rehearsal:
    """The examples in folds, and the trials: a sample of the held-out examples, for the models to forecast."""

    lineup: Lineup
    examples: Examples
    folds: list[Fold]
    trials: Examples
    rows: Ints  # each trial's position among the examples
    intact: int  # the first so many trials are as they came; the others are copies that lack readings or guidance
    cycle: int  # see holdout_cycle; 0 where every example is held out in one fold or another

    @classmethod
    def plan(cls, lineup: Lineup, members: list[str], examples: Examples, *, guided: bool) -> Self:
        issued, horizon = examples.cases.issued, examples.cases.horizon
        needs = [lineup.models[name].needs for name in (lineup.name, *members)]
        counts = [each.folds or _GUIDED_FOLDS * (guided and each.starts_from_guidance) for each in needs]
        if all(counts):
            folds, cycle = cross_folds(issued, horizon, max(2, *counts)), 0
        else:
            folds, cycle = [holdout(issued, horizon)], holdout_cycle(issued)
            if not (folds[0].train.any() and folds[0].calibration.any()):
                raise NotEnoughData(f"The history has too many gaps to train {lineup.name}. Add more.")

        # With a single fold, a blend learns on its members' validation blocks.
        held_out = np.flatnonzero(np.any([fold.calibration | (fold.validation & bool(members)) for fold in folds], 0))
        # Guidance usually covers only the last part of the history, and live forecasts are like that part.
        covered = held_out[examples.cases[held_out].has_guidance] if guided else held_out[:0]
        typical = covered if len(covered) else held_out
        intact = typical[scattered(len(typical), _COSTLY_TRIALS if cycle or len(covered) else _CHEAP_TRIALS)]
        unread = typical[scattered(len(typical), _UNREAD_TRIALS)]
        unguided = held_out[scattered(len(held_out), _UNGUIDED_TRIALS)] if len(covered) else held_out[:0]

        rows = np.concatenate([intact, unread, unguided])
        is_unread, is_unguided = np.repeat(np.eye(3, dtype=bool)[1:], [len(intact), len(unread), len(unguided)], 1)
        trials = examples[rows]
        cases = trials.cases.without_readings(is_unread * np.resize(_HOURS_WITHHELD, len(rows)))
        trials = replace(trials, cases=cases.without_guidance(is_unguided))
        return cls(lineup, examples, folds, trials, rows, len(intact), cycle)

    @property
    def calibration(self) -> Ints:
        """The trials that no model learned from in any way, so that their errors are honest."""
        return np.flatnonzero(np.any([fold.calibration for fold in self.folds], axis=0)[self.rows])

    def run(self, name: str, start: State | None) -> tuple[State, Prediction]:
        """A model's final state, and its forecasts of the trials, each by a fit that had not seen that case."""
        is_refitted = not self.cycle or self.lineup.models[name].needs.folds > 0
        if not len(self.trials):
            nothing = np.empty(self.trials.outcomes.shape)
            return self.fit_on_everything(name, start), Prediction(nothing, spread=nothing)
        parts, order = [], []
        for fold in self.folds:
            rows = np.arange(len(self.rows)) if self.cycle else np.flatnonzero(fold.calibration[self.rows])
            if len(rows):
                data = replace(fold.split(self.examples), rehearsal=is_refitted)
                state = self._fit(name, data, None if is_refitted else start)
                parts.append(predict_one(self.lineup, name, state, self.trials.cases[rows]))
                order.append(rows)
        if is_refitted:
            state = self.fit_on_everything(name, start)
        return state, join(parts)[np.argsort(np.concatenate(order))]

    def fit_on_everything(self, name: str, start: State | None = None) -> State:
        return self._fit(name, Split(self.examples, self.examples[:0]), start)

    def for_blend(self, forecasts: Mapping[str, Prediction]) -> Self:
        """A blend may learn only from forecasts that its members made without having seen the outcome: the trials."""
        trials = replace(self.trials, cases=self.trials.cases.with_members(forecasts))
        rows, nothing = self.rows, np.zeros(len(trials), bool)
        folds = [
            Fold((fold.validation if self.cycle else fold.train)[rows], nothing, fold.calibration[rows])
            for fold in self.folds
        ]
        return replace(self, examples=trials, folds=folds, trials=trials, rows=np.arange(len(trials)))

    def _fit(self, name: str, data: Split, start: State | None) -> State:
        state = self.lineup.models[name].fit(data, start)
        if not all(np.isfinite(array).all() for array in state.arrays.values()):
            raise TempcastError(f"Training {name} diverged, so it was not saved. Try its default options.")
        return state
