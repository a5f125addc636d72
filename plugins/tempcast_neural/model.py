"""What the seven models share: a recipe around a network, as a tempcast model."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch

from tempcast.core.arrays import Floats, Ints, scattered
from tempcast.core.climate import covers_year
from tempcast.core.clock import DAY, EARLIEST, YEAR, Hour
from tempcast.core.guidance import GUIDANCE_INPUTS
from tempcast.core.history import VARIABLES
from tempcast.core.prediction import join
from tempcast.plugin import Cases, Examples, Needs, Prediction, Split, State
from tempcast_neural.departures import MONTH
from tempcast_neural.guided import Guided
from tempcast_neural.network import Explanation, Network, Shape
from tempcast_neural.options import NeuralOptions
from tempcast_neural.paper import DUAL_STUDY, Paper, Study
from tempcast_neural.recipe import Recipe
from tempcast_neural.schedule import Schedule
from tempcast_neural.training import Lessons, seeded, train
from tempcast_neural.tuned import Tuned

_WEIGHTS = "network."
_CASES_AT_ONCE, _CHECKED_IN_UPDATE = 128, 256
_OUTGROWN = 1.5  # times the cases of the last full training; its climate and scaling then no longer serve
_SLIGHT_REVISION = (DAY / 2, 5 * DAY)  # of the past: in hours gained or lost, and in degree hours
_TALLIED = 10 * YEAR  # a much longer history loses its oldest week with each new one
_REHEARSED = 3  # old cases for each new one in an update, so that the other seasons are not forgotten
_UPDATE_SLOWING = 10
_GUIDANCE_IS_NEW = "The model was trained before this site had guidance, and will use it from its next training."

log = logging.getLogger("tempcast.neural")  # the command line shows what is logged under "tempcast"


class NeuralModel:
    Options = NeuralOptions

    window: ClassVar[int]  # hours that the network reads
    uses_forest: ClassVar[bool] = False
    study: ClassVar[Study] = DUAL_STUDY
    # Cases shown to the network in all, as many as its cost allows.
    tuned_cases: ClassVar[int] = 14_000
    guided_cases: ClassVar[int] = 3_000

    def __init__(self, options: NeuralOptions) -> None:
        self.options = options
        uses_forest = self.uses_forest and options.network
        self._guided = Guided(self.window, uses_forest, self.guided_cases)
        self._unguided: Recipe = (
            Paper(self.window, uses_forest, self.study)
            if options.recipe == "paper"
            else Tuned(self.window, uses_forest, self.tuned_cases)
        )

    def build(self, shape: Shape) -> Network:
        raise NotImplementedError

    @property
    def needs(self) -> Needs:
        if self.options.recipe == "paper":
            return Needs(window=self.window, days=60)
        guided = self.options.guidance
        return Needs(MONTH + 1, days=30, guidance=guided, starts_from_guidance=guided, guidance_is_optional=True)

    def fit(self, data: Split, start: State | None) -> State:
        cases = data.train.cases
        guided = self.needs.guidance and bool(cases[:0].guidance().models)
        recipe = self._guided if guided else self._unguided
        lessons = replace(data, train=recipe.lessons(data.train))
        # What must be the same for training to continue from a state.
        setting = [*(self.options.recipe, self.options.network, guided), cases.horizon, covers_year(cases.issued)]
        facts = {"guided": guided, "setting": [*setting, *cases.variables], "cases": len(lessons.train)}

        state = self._update(start, data, lessons) if start and _can_continue(start, cases, facts) else None
        if state is None:
            if start:
                log.info("The record has changed too much to continue from the stored model. Training afresh.")
            state = recipe.prepare(data, self.options.seed)
            state = replace(state, facts={**state.facts, **facts})
            state = self._train(state, lessons, self.options.applied_to(recipe.schedule(lessons)))
        last = int(cases.issued.max(initial=EARLIEST))
        return replace(state, facts={**state.facts, "last": last, "seen": _tally(cases, last)})

    def predict(self, state: State, cases: Cases) -> Prediction:
        with torch.random.fork_rng(devices=[]), torch.inference_mode():
            network = self._network(state).eval() if self._has_network(state) else None
            prediction = join([self._predict(state, batch, network) for batch in cases.batches(_CASES_AT_ONCE)])
        if self.needs.guidance and not state.facts["guided"] and cases[:1].has_guidance.any():
            return replace(prediction, notes=(_GUIDANCE_IS_NEW,))
        return prediction

    def _predict(self, state: State, cases: Cases, network: Network | None) -> Prediction:
        layout = self._recipe(state).lay_out(state, cases)
        if network is None:
            return layout.baseline
        output, weights = network(torch.as_tensor(layout.inputs, dtype=torch.float32))
        explanation = _explanation(state, weights, len(cases))
        return replace(layout.baseline, mean=layout.mean(output.numpy()), explanation=explanation)

    def _recipe(self, state: State) -> Recipe:
        return self._guided if state.facts["guided"] else self._unguided

    def _has_network(self, state: State) -> bool:
        """A recipe that has nothing for a network to learn prepares no scale for its output."""
        return self.options.network and "scale" in state.arrays

    def _update(self, start: State, data: Split, lessons: Split) -> State | None:
        recipe, last = self._recipe(start), start.facts["last"]
        if not (added := data.train[data.train.cases.issued > last]):
            return start
        state, is_new = recipe.update(start, data, added), lessons.train.cases.issued > last
        if state is None or not is_new.any():
            return state
        new, old = np.flatnonzero(is_new), np.flatnonzero(~is_new)
        # Drawn anew for each update, or a year of them would learn the same few old cases by heart.
        rehearsed = np.random.default_rng([self.options.seed, len(old)]).permutation(old)[: _REHEARSED * len(new)]
        schedule = self.options.applied_to(recipe.schedule(lessons))
        gentle = replace(schedule, rate=schedule.rate / _UPDATE_SLOWING, epochs=1, checked=_CHECKED_IN_UPDATE)
        return self._train(state, replace(lessons, train=lessons.train[np.concatenate([rehearsed, new])]), gentle)

    def _train(self, state: State, data: Split, schedule: Schedule) -> State:
        if not self._has_network(state):
            return state
        held_out = data.validation or data.train  # a fit in folds has no validation, and an outage can take it all
        held_out = held_out[scattered(len(held_out), schedule.checked or len(held_out))]
        with seeded(self.options.seed):
            network = self._network(state)
            lessons, validation = self._lessons(state, data.train), self._lessons(state, held_out)
            losses = train(network, lessons, validation, schedule, resumed="losses" in state.facts)
        weights = {_WEIGHTS + name: tensor.numpy() for name, tensor in network.state_dict().items()}
        return State({**state.arrays, **weights}, {**state.facts, "losses": losses})

    def _network(self, state: State) -> Network:
        """With the state's weights, if it has any yet."""
        network = self.build(self._recipe(state).shape(state))
        if weights := _weights(state.arrays):
            network.load_state_dict(weights)
        return network

    def _lessons(self, state: State, examples: Examples) -> Lessons:
        def cut(rows: Ints) -> tuple[Floats, Floats]:
            chosen = examples[rows]
            layout = self._recipe(state).lay_out(state, chosen.cases)
            return layout.inputs, layout.targets(chosen.outcomes)

        return Lessons(np.arange(len(examples)), cut)


def _explanation(state: State, weights: Explanation, cases: int) -> dict[str, Floats]:
    """Weights by channel become weights by variable, with 0 for one that the site lacks."""
    explanation: dict[str, Floats] = {name: tensor.numpy() for name, tensor in weights.items()}
    if "importance" in state.arrays:
        explanation["importance"] = np.tile(state.arrays["importance"], (cases, 1))
    variables = VARIABLES + GUIDANCE_INPUTS if state.facts["guided"] else VARIABLES
    for name in explanation.keys() & {"importance", "feature_attention"}:
        kept = explanation[name] * state.arrays.get("present", 1)  # a softmax gives empty channels their share too
        explanation[name] = kept / kept.sum(axis=1, keepdims=True) @ np.equal.outer(state.facts["weighed"], variables)
    return explanation


def _can_continue(start: State, cases: Cases, now: Mapping[str, Any]) -> bool:
    """Weights cannot unlearn readings that were corrected or excluded, and an update looks only at later ones."""
    then = start.facts
    same_past = np.allclose(_tally(cases, then["last"]), then["seen"], rtol=0, atol=_SLIGHT_REVISION)
    return same_past and now["setting"] == then["setting"] and now["cases"] <= _OUTGROWN * then["cases"]


def _tally(cases: Cases, last: Hour) -> list[float]:
    """The count and the sum of the temperatures that had all their outcomes by then."""
    readings = cases[(last - _TALLIED < cases.issued) & (cases.issued <= last - cases.horizon)].past("t2m", 1)
    return [int(np.isfinite(readings).sum()), float(np.nansum(readings, dtype=float))]


def _weights(arrays: Mapping[str, Floats]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(_WEIGHTS): torch.tensor(arrays[name]) for name in arrays if name.startswith(_WEIGHTS)}
