"""`guided`: the weather models' consensus, adjusted by fixed rules and then by what the site's record has taught."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tempcast.core.arrays import Floats, scattered
from tempcast.core.climate import covers_year
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.learning.consensus import fit_consensus
from tempcast.learning.first_guess import WINDOW, FirstGuess
from tempcast.plugin import Cases, Examples, Needs, Prediction, Split, State
from tempcast_statistical.correction import correction_of, fit_correction
from tempcast_statistical.references import Climatology, filled

_MOST_CASES = 750  # of 48 hours
_REHEARSAL_EFFORT = 0.35
_CASES_AT_ONCE = 200
_WITHHELD = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 30, WINDOW)  # hours, so that it learns to do without readings
_UNKNOWN_BIAS, _UNGUIDED_ERROR = 1.2, 4.5  # °C
_LATE = 12  # hours older than any guidance in training
_YOUNG = 60  # days


class Guided:
    needs = Needs(window=WINDOW, guidance=True, folds=3, starts_from_guidance=True)

    def fit(self, data: Split, start: State | None) -> State:
        effort = _REHEARSAL_EFFORT if data.rehearsal else 1
        covered = data.train[data.train.cases.has_guidance]
        train, seasonal = _sample(covered, effort), covers_year(covered.cases.issued)
        consensus = fit_consensus(train)
        arrays = {**Climatology().fit(data, None).arrays, **consensus.arrays, "days": np.zeros(DAY, np.float32)}
        if consensus.facts["models"]:
            guess = FirstGuess(consensus, train.cases)
            arrays |= fit_correction(guess, train.outcomes, seasonal=seasonal, effort=effort)
            arrays["support"] = guess.ahead(guess.near.support)[~np.isnan(guess.t2m)].mean(keepdims=True)
        return State(arrays, {**consensus.facts, "seasonal": seasonal})

    def predict(self, state: State, cases: Cases) -> Prediction:
        mean, spread, age = np.full((3, *cases.valid.shape), np.nan, np.float32)
        present = set[str]()
        for start in range(0, len(cases), _CASES_AT_ONCE):
            rows = slice(start, start + _CASES_AT_ONCE)
            guess = FirstGuess(state, cases[rows])
            if guess.models:
                (mean[rows], spread[rows]), age[rows] = _corrected(state, guess), guess.age
                present.update(guess.models)

        uncovered = np.isnan(mean)
        share = uncovered.mean(axis=1)
        return Prediction(
            filled(mean, cases, state.arrays["climate"]),
            np.where(uncovered, _UNGUIDED_ERROR, spread),
            np.select([share == 1, share > 0.25], [WITHOUT_GUIDANCE, "with partial guidance"], NORMAL),
            notes=tuple(_notes(state, sorted(present), age)),
        )


def _sample(examples: Examples, effort: float) -> Examples:
    """Cases a few hours apart share nearly all their outcomes, so more of them would only cost time."""
    affordable = int(effort * _MOST_CASES * np.sqrt(48 / examples.cases.horizon))
    chosen = examples[scattered(len(examples), min(max(100, len(examples) // 5), affordable))]
    return replace(chosen, cases=chosen.cases.without_readings(np.resize(_WITHHELD, len(chosen))))


def _corrected(state: State, guess: FirstGuess) -> tuple[Floats, Floats]:
    """The mean and the spread, NaN where there is no guidance."""
    days = _days_learned(state)[guess.cases.valid % DAY]
    # Until readings show the site's bias at an hour of the day, it adds to the error there.
    unknown_bias = guess.room * _UNKNOWN_BIAS / np.sqrt(1 + days)
    if not state.facts["models"]:
        return guess.t2m, np.hypot(guess.spread, unknown_bias)
    correction, size = correction_of(guess, state.arrays, seasonal=state.facts["seasonal"])
    # What training has not shown counts for less: hours of the day without readings, and other weather models.
    support = guess.ahead(guess.near.support)
    trust = np.minimum(1, 2 * days / state.arrays["days"].max()) * np.where(support > 0, 1, 0.5)
    widening = 1 + 0.5 * np.maximum(1 - support / state.arrays["support"], 0) ** 2
    return guess.t2m + trust * correction, np.hypot(guess.spread * (1 + trust * (size - 1)) * widening, unknown_bias)


def _days_learned(state: State) -> Floats:
    """For each hour of the day (UTC), how many days had a reading at or next to it."""
    return np.asarray(np.max([np.roll(state.arrays["days"], shift) for shift in (-1, 0, 1)], axis=0))


def _notes(state: State, present: list[str], age: Floats) -> Iterator[str]:
    known = state.facts["models"]
    if not present:
        if known:
            yield "There is no current guidance, so the range is wider."
        return
    yield f"Guidance from {', '.join(present)}."
    yield from _progress(state)
    if known and (unknown := [name for name in present if name not in known]):
        yield f"No correction has been learned yet for {', '.join(unknown)}."
    if absent := [name for name in known if name not in present]:
        yield f"Missing from the guidance: {', '.join(absent)}."
    if state.arrays["days"].max() >= _YOUNG and np.nanmax(age) > state.arrays["ages"][1] + _LATE:
        yield "The guidance is older than any in training, so the range is wider."
    if uncovered := int(np.isnan(age).sum()):
        yield f"The guidance misses {uncovered} of the hours. They come from earlier days, with a wider range."


def _progress(state: State) -> Iterator[str]:
    """How much has been learned, for as long as that limits the forecast."""
    by_hour, days = _days_learned(state), round(float(np.quantile(state.arrays["days"], 0.8)))
    if not days:
        yield "Nothing has been learned about this site yet, so this is the weather models' consensus."
    elif days < _YOUNG:
        yield f"Learned from {days} day{'s' * (days > 1)} of readings with guidance. It improves as more come in."
    if days > 1 and (unread := int((by_hour < days / 4).sum())):
        yield f"{unread} hours of the day have few readings or none. They are corrected less, with a wider range."
