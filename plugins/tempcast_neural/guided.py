"""The tuned recipe at a site with guidance: the network corrects the consensus, and is averaged with a regression.

It reads the coming hours after the past ones. Hours without guidance come from the history alone.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tempcast.core.arrays import Floats, carry_forward, known_mean, or_zero, scattered
from tempcast.core.climate import fit_climate, harmonics
from tempcast.core.clock import DAY
from tempcast.core.guidance import GUIDANCE_INPUTS
from tempcast.learning.consensus import Consensus
from tempcast.learning.correction import WILD, Correction, fit_correction, with_outages
from tempcast.learning.first_guess import AFTER
from tempcast.learning.gaps import FILLED_ERROR, filled, guided_prediction
from tempcast.learning.regression import fit_scaling, scaled
from tempcast.plugin import Cases, Examples, Split, State
from tempcast_neural import skip
from tempcast_neural.forest import QUICK_FOREST, softened
from tempcast_neural.network import Shape
from tempcast_neural.optimisers import adam
from tempcast_neural.recipe import Layout, importance_of
from tempcast_neural.schedule import Schedule

_EPOCHS = 2
_REHEARSAL_EFFORT = 0.5
_SAMPLED = 400  # cases that are enough to measure sizes on
_HOURS_A_LESSON = 4  # cases closer than this teach the same thing again
# The network's share of the forecast at most. It is smaller while there are seasons that it has not seen.
_SHARE, _SHARE_UNDER_A_YEAR = 0.6, 0.35
_LESSONS_FOR_HALF = 400  # in an epoch; with so few it gets half of its share
_DAYS_FOR_SKIP, _REHEARSED_SKIP = 14, 4000  # the least history, and the most cases in a rehearsal
_FADING = 12  # hours in which a reading, or the guidance's last word, loses most of its weight
_RELEVANT = 0.2  # lesser features are left to the regression
_FIELDS = (*GUIDANCE_INPUTS, GUIDANCE_INPUTS[-1])  # the wind's direction has a sine and a cosine


@dataclass(frozen=True)
class Guided:
    hours: int
    uses_forest: bool
    cases: int  # of 48 hours, shown to the network in all

    def lessons(self, examples: Examples) -> Examples:
        return with_outages(examples[examples.cases.has_guidance])

    def schedule(self, data: Split) -> Schedule:
        adamw, sample = partial(adam, weight_decay=0.5), self._lessons_an_epoch(data.train)
        return Schedule(adamw, 0.005, "cycle", 32, _EPOCHS, _EPOCHS, sample, checked=32, channel_dropout=0.1)

    def prepare(self, data: Split, seed: int) -> State:
        state = _fit_baseline(data)
        # Rehearsals leave the network out. It changes the errors by a few percent, and would double the time to train.
        if data.rehearsal or not state.facts["models"]:
            return state
        lessons = self.lessons(data.train)
        sample = lessons[scattered(len(lessons), _SAMPLED)]
        correction, seen = Correction(state, sample.cases), self._lessons_an_epoch(lessons)
        channels, errors = self._channels(correction), sample.outcomes - correction.guess.t2m
        share = _SHARE if state.facts["seasonal"] else _SHARE_UNDER_A_YEAR
        arrays: dict[str, Floats] = {
            "channels": fit_scaling(channels.reshape(-1, channels.shape[2])),
            "scale": np.array([max(np.sqrt(known_mean((errors / correction.guess.room) ** 2)), 0.01)], np.float32),
            "present": np.where(np.isnan(channels[..., : len(state.facts["weighed"])]).all(axis=(0, 1)), 0.0, 1.0),
            "share": np.array([share / (1 + (_LESSONS_FOR_HALF / seen) ** 2)]),
        }
        if self.uses_forest:
            # Each coming hour is a row, and the forest predicts the first guess's error in it.
            weighed = scaled(channels, arrays["channels"])[:, self.hours :, : len(state.facts["weighed"])]
            rows = weighed.reshape(errors.size, -1)
            arrays["importance"] = QUICK_FOREST.importance(rows, errors.reshape(-1, 1), seed)
        return replace(state, arrays={**state.arrays, **arrays})

    def update(self, state: State, data: Split, new: Examples) -> State | None:
        refitted = _fit_baseline(data)
        if any(state.facts.get(name) != value for name, value in refitted.facts.items()):
            return None
        return replace(state, arrays={**state.arrays, **refitted.arrays})

    def shape(self, state: State) -> Shape:
        weighed, channels = len(state.facts["weighed"]), state.arrays["channels"].shape[1]
        return Shape(weighed, channels, state.facts["horizon"], importance_of(state), weighed, silent=True, ahead=True)

    def lay_out(self, state: State, cases: Cases) -> Layout:
        correction = Correction(state, cases)
        mean = _completed(correction.mean(correction.linear), state, cases)
        spread = np.where(correction.covered, correction.spread(), state.arrays["unguided error"])
        baseline = guided_prediction(correction, mean, spread)
        if "channels" not in state.arrays:
            return Layout(baseline, inputs=np.empty(0), origin=np.full_like(mean, np.nan), scale=np.ones(1))
        inputs = scaled(self._channels(correction), state.arrays["channels"])
        if self.uses_forest:
            inputs[..., : len(state.facts["weighed"])] *= softened(state.arrays["importance"])
        guess, share = correction.guess, state.arrays["share"] * correction.trust
        return Layout(baseline, inputs, guess.t2m, state.arrays["scale"] * guess.room, share, WILD)

    def _lessons_an_epoch(self, lessons: Examples) -> int:
        affordable = self.cases / _EPOCHS * np.sqrt(48 / lessons.cases.horizon)
        return 1 + int(min(affordable, len(lessons) / _HOURS_A_LESSON))

    def _channels(self, correction: Correction) -> Floats:
        """(cases, past and coming hours, channels), NaN where unknown: readings, guidance, and then the rest."""
        state, cases, guess = correction.state, correction.cases, correction.guess
        leads = np.arange(1 - self.hours, cases.horizon + AFTER + 1)
        near = guess.near if self.hours == DAY else Consensus.of(state, cases, leads)
        t2m, d2m, wind, cloud = (field[:, :-AFTER] for field in (near.t2m, near.d2m, near.wind, near.cloud))
        expected, valid = {"t2m": t2m, "d2m": d2m}, near.valid[:, :-AFTER]
        measured = [_measured(cases, name, self.hours, expected.get(name)) for name in state.facts["variables"]]
        # Differences still hold in a season that training has not seen; plain temperatures would not.
        warmth, dryness = t2m - known_mean(guess.course.past, axis=1)[:, None], np.sqrt(np.maximum(t2m - d2m, 0))
        fields = [warmth, dryness, np.sqrt(wind), cloud, *(part[:, :-AFTER] for part in near.heading)]
        clock = [harmonics(valid, DAY, 2), valid > cases.issued[:, None]]

        features = correction.by_lead(correction.features[:, state.arrays["relevance"] >= _RELEVANT])
        coming, before = np.dstack([correction.linear, features]), ((0, 0), (self.hours, 0), (0, 0))
        return np.dstack([*measured, *fields, *clock, np.pad(coming, before, constant_values=np.nan)])


def _fit_baseline(data: Split) -> State:
    """The correction of the guidance, and a forecast for the hours that it misses."""
    train, cases = data.train, data.train.cases
    state = fit_correction(train[cases.has_guidance], _REHEARSAL_EFFORT if data.rehearsal else 1)[0]
    variables = list(cases.variables)
    facts = {**state.facts, "variables": variables, "weighed": [*variables, *_FIELDS], "horizon": cases.horizon}
    if np.bincount(cases.issued % DAY, minlength=DAY).min() < _DAYS_FOR_SKIP:
        climate, error = fit_climate(cases.issued, cases.past("t2m", 1)[:, 0]), np.array([FILLED_ERROR])
        return State({**state.arrays, "climate": climate, "unguided error": error}, facts)

    history = skip.fit(train[scattered(len(train), _REHEARSED_SKIP)] if data.rehearsal else train)
    sample = train[scattered(len(train), _SAMPLED)]
    error = np.sqrt(known_mean((sample.outcomes - skip.forecast(history, sample.cases)) ** 2, axis=0))
    arrays = {**state.arrays, **history.arrays, "unguided error": np.nan_to_num(error, nan=FILLED_ERROR).clip(0.01)}
    return State(arrays, {**history.facts, **facts})


def _completed(mean: Floats, state: State, cases: Cases) -> Floats:
    """Fill the hours without guidance from the history. The curve fades over to that, so that it does not jump."""
    if "annual" not in state.facts:  # the history was too short for the skip
        return filled(mean, cases, state.arrays["climate"])
    gappy, mean = np.isnan(mean).any(axis=1), mean.copy()
    if gappy.any():
        unguided = skip.forecast(state, cases[gappy])
        difference, age = carry_forward(mean[gappy] - unguided, axis=1)
        mean[gappy] = unguided + or_zero(difference) * np.exp(-age / _FADING)
    return mean


def _measured(cases: Cases, variable: str, hours: int, expected: Floats | None) -> Floats:
    """Past readings, less what the guidance expected of them. The newest one fades into the coming hours."""
    past = cases.past(variable, hours)
    if expected is not None:
        past = past - expected[:, :hours]
    elif variable == "sp":
        past = past - known_mean(past, axis=1)[:, None]
    return np.hstack([past, past[:, -1:] * np.exp(-cases.leads / _FADING, dtype=np.float32)])
