"""What the seven models share: a recipe around a network, as a tempcast model."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch

from tempcast.core.arrays import Floats, Ints, scattered
from tempcast.core.climate import covers_year
from tempcast.core.clock import DAY, YEAR, Hour
from tempcast.core.history import VARIABLES
from tempcast.plugin import Cases, Examples, Needs, Prediction, Split, State
from tempcast_neural.network import Network, Shape
from tempcast_neural.options import NeuralOptions
from tempcast_neural.paper import DUAL_STUDY, Paper, Study
from tempcast_neural.recipe import Recipe
from tempcast_neural.schedule import Schedule
from tempcast_neural.training import Lessons, seeded, train
from tempcast_neural.tuned import Tuned

_WEIGHTS = "network."
_BATCH = 128
_OUTGROWN = 1.5  # times the cases of the last full training; its climate and scaling then no longer serve
_SLIGHT_REVISION = (DAY / 2, 5 * DAY)  # of the past: in hours gained or lost, and in degree hours
_TALLIED = 10 * YEAR  # a much longer history loses its oldest week with each new one
_REHEARSED = 3  # old cases for each new one in an update, so that the other seasons are not forgotten
_UPDATE_SLOWING = 10

log = logging.getLogger("tempcast.neural")  # the command line shows what is logged under "tempcast"


class NeuralModel:
    Options = NeuralOptions

    window: ClassVar[int]  # hours that the network reads
    uses_forest: ClassVar[bool] = False
    study: ClassVar[Study] = DUAL_STUDY
    tuned_cases: ClassVar[int] = 14_000  # as many as the network's cost allows

    def __init__(self, options: NeuralOptions) -> None:
        self.options = options
        uses_forest = self.uses_forest and options.network
        self.recipe: Recipe = (
            Paper(self.window, uses_forest, self.study)
            if options.recipe == "paper"
            else Tuned(self.window, uses_forest, self.tuned_cases)
        )

    def build(self, shape: Shape) -> Network:
        raise NotImplementedError

    @property
    def needs(self) -> Needs:
        return self.recipe.needs

    def fit(self, data: Split, start: State | None) -> State:
        cases = data.train.cases
        if start and self._can_continue(start, cases):
            state = self._update(start, data)
        else:
            if start:
                log.info("The history has changed too much to continue from the stored model. Training afresh.")
            state = self.recipe.prepare(data, self.options.seed)
            state = replace(state, facts={**state.facts, "setting": self._setting(cases), "cases": len(cases)})
            state = self._train(state, data, self.options.applied_to(self.recipe.schedule))
        last = int(cases.issued.max())
        return replace(state, facts={**state.facts, "last": last, "seen": _tally(cases, last)})

    def predict(self, state: State, cases: Cases) -> Prediction:
        baseline = self.recipe.baseline(state, cases)
        if not self.options.network:
            return Prediction(baseline)
        with torch.random.fork_rng(devices=[]), torch.inference_mode():
            network = self._network(state).eval()
            inputs = torch.as_tensor(self.recipe.inputs(state, cases), dtype=torch.float32)
            outputs, explanations = zip(*map(network, torch.split(inputs, _BATCH)), strict=True)
        explanation = {name: torch.cat([part[name] for part in explanations]).numpy() for name in explanations[0]}
        if "importance" in state.arrays:
            explanation["importance"] = np.tile(state.arrays["importance"], (len(cases), 1))
        for name in explanation.keys() - {"attention"}:
            explanation[name] = explanation[name] @ np.equal.outer(state.facts["variables"], VARIABLES)
        return Prediction(baseline + state.arrays["scale"] * torch.cat(outputs).numpy(), explanation=explanation)

    def _can_continue(self, start: State, cases: Cases) -> bool:
        """Weights cannot unlearn readings that were corrected or excluded, and an update looks only at later ones."""
        facts = start.facts
        same_past = np.allclose(_tally(cases, facts["last"]), facts["seen"], rtol=0, atol=_SLIGHT_REVISION)
        return same_past and facts["setting"] == self._setting(cases) and len(cases) <= _OUTGROWN * facts["cases"]

    def _setting(self, cases: Cases) -> list[Any]:
        """What must be the same for training to continue from a state."""
        return [self.options.recipe, self.options.network, cases.horizon, covers_year(cases.issued), *cases.variables]

    def _update(self, start: State, data: Split) -> State:
        is_new = data.train.cases.issued > start.facts["last"]
        new, old = np.flatnonzero(is_new), np.flatnonzero(~is_new)
        if not len(new):
            return start
        # Drawn anew for each update, or a year of them would learn the same few old cases by heart.
        rehearsed = np.random.default_rng([self.options.seed, len(old)]).permutation(old)[: _REHEARSED * len(new)]
        lessons = data.train[np.concatenate([rehearsed, new])]
        schedule = self.options.applied_to(self.recipe.schedule)
        gentle = replace(schedule, rate=schedule.rate / _UPDATE_SLOWING, epochs=1, checked=2 * _BATCH)
        return self._train(self.recipe.update(start, data.train[new]), replace(data, train=lessons), gentle)

    def _train(self, state: State, data: Split, schedule: Schedule) -> State:
        if not self.options.network:
            return state
        held_out = data.validation or data.train  # in a short history, one outage can take the only validation block
        held_out = held_out[scattered(len(held_out), schedule.checked or len(held_out))]
        with seeded(self.options.seed):
            network = self._network(state)
            lessons, validation = self._lessons(state, data.train), self._lessons(state, held_out)
            losses = train(network, lessons, validation, schedule, resumed="losses" in state.facts)
        weights = {_WEIGHTS + name: tensor.numpy() for name, tensor in network.state_dict().items()}
        return State({**state.arrays, **weights}, {**state.facts, "losses": losses})

    def _network(self, state: State) -> Network:
        """With the state's weights, if it has any yet."""
        network = self.build(self.recipe.shape(state))
        if weights := _weights(state.arrays):
            network.load_state_dict(weights)
        return network

    def _lessons(self, state: State, examples: Examples) -> Lessons:
        def cut(rows: Ints) -> tuple[Floats, Floats]:
            chosen = examples[rows]
            remainder = chosen.outcomes - self.recipe.baseline(state, chosen.cases)
            return self.recipe.inputs(state, chosen.cases), remainder / state.arrays["scale"]

        return Lessons(np.arange(len(examples)), cut)


def _tally(cases: Cases, last: Hour) -> list[float]:
    """The count and the sum of the temperatures that had all their outcomes by then."""
    readings = cases[(last - _TALLIED < cases.issued) & (cases.issued <= last - cases.horizon)].past("t2m", 1)
    return [int(np.isfinite(readings).sum()), float(np.nansum(readings, dtype=float))]


def _weights(arrays: Mapping[str, Floats]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(_WEIGHTS): torch.tensor(arrays[name]) for name in arrays if name.startswith(_WEIGHTS)}
