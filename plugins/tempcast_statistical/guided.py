"""`guided`: weather-model guidance, corrected for the site.

The first guess needs no training. What it still gets wrong is learned by a ridge regression with a random hidden layer
on top and, after some weeks, by boosted trees. One set of weights serves all leads, and the penalties are worth a fixed
number of days, so the correction starts at nothing and grows with the record.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tempcast.core.arrays import Floats, Ints, scattered
from tempcast.core.climate import covers_year, harmonics
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.learning.consensus import fit_consensus
from tempcast.learning.first_guess import WINDOW, FirstGuess
from tempcast.learning.guidance_features import AGE, describe
from tempcast.learning.regression import Ridge, crossed, fit_scaling, scaled, sparse_layer, waves
from tempcast.plugin import Cases, Examples, Needs, Prediction, Split, State
from tempcast_statistical import trees
from tempcast_statistical.references import Climatology, filled

_MOST_ROWS, _TREES = 36_000, 120
_REHEARSAL = 0.35  # the share of those that a rehearsal gets
_CASES_AT_ONCE = 200
_UNITS = 400
# How many days of data each assumption is worth: no correction, the spread of a typical site, and no pattern in it.
_LINEAR_PENALTY, _NETWORK_PENALTY, _SIZE_PENALTY, _SPREAD_PENALTY = 80, 80, 3, 200
_LP = 0.15
_HX, _AX = 0.5, 0.5
_DAYS_FOR_TREES = 45
_TW = 0.5
_WITHHELD = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 30, WINDOW)  # hours, so that it learns to do without readings
_UNKNOWN_BIAS, _UNGUIDED_ERROR = 1.2, 4.5  # °C
_LATE = 12  # hours older than any guidance in training
_YOUNG = 60  # days


class Guided:
    needs = Needs(window=WINDOW, guidance=True, folds=3, starts_from_guidance=True)

    def fit(self, data: Split, start: State | None) -> State:
        effort = _REHEARSAL if data.rehearsal else 1
        covered = data.train[data.train.cases.has_guidance]
        train = _sample(covered, effort)
        consensus = fit_consensus(train)
        arrays = {**Climatology().fit(data, None).arrays, **consensus.arrays, "days": np.zeros(DAY, np.float32)}
        facts = {**consensus.facts, "seasonal": covers_year(covered.cases.issued)}
        if not facts["models"]:
            return State(arrays, facts)

        guess = FirstGuess(consensus, train.cases)
        known = ~np.isnan(train.outcomes - guess.t2m)
        valid, errors = train.cases.valid[known], (train.outcomes - guess.t2m)[known][:, None]
        arrays["days"] = np.bincount(np.unique(valid) % DAY, minlength=DAY).astype(np.float32)
        rows_a_day = len(valid) / arrays["days"].max()
        arrays["ages"] = np.quantile(guess.age[known], [0, 0.99]).astype(np.float32)
        arrays["support"] = guess.ahead(guess.near.support)[known].mean(keepdims=True)
        described = describe(guess, seasonal=facts["seasonal"])
        raw = described.values[:, known].T
        arrays["scaling"], arrays["relevance"] = fit_scaling(raw[::3]), described.relevance
        arrays["layer"] = sparse_layer(described.relevance, _UNITS)
        features, linear, hidden = _designs(raw, valid, arrays)

        room = guess.room[known][:, None]
        limit = 3 * np.sqrt(np.mean((errors / room) ** 2))  # a rare wild miss teaches little
        targets = np.clip(errors / room, -limit, limit)
        if arrays["days"].max() > _DAYS_FOR_TREES:
            arrays |= trees.to_arrays(trees.grow(features, targets[:, 0], round(_TREES * effort)))
        arrays["linear"] = Ridge(linear).solve(targets, rows_a_day * _LINEAR_PENALTY)
        explained, network = linear @ arrays["linear"], Ridge(hidden)
        arrays["network"] = network.solve(targets - explained, rows_a_day * _NETWORK_PENALTY)

        # Errors before the network's correction, which would make its own training cases look too easy.
        sizes = 1.25 * np.abs(errors - room * explained) / guess.spread[known][:, None]
        prior_rows = rows_a_day * _SIZE_PENALTY
        arrays["size"] = (sizes.sum(axis=0) + prior_rows) / (len(sizes) + prior_rows)
        arrays["spread"] = network.solve((sizes - sizes.mean()) / arrays["size"], rows_a_day * _SPREAD_PENALTY)
        return State(arrays, facts)

    def predict(self, state: State, cases: Cases) -> Prediction:
        mean, spread = np.full((2, *cases.valid.shape), np.nan, np.float32)
        age, present = np.full_like(mean, np.nan), set[str]()
        for start in range(0, len(cases), _CASES_AT_ONCE):
            guess = FirstGuess(state, cases[start : start + _CASES_AT_ONCE])
            rows = slice(start, start + _CASES_AT_ONCE)
            if not np.isnan(guess.age).all():
                (mean[rows], spread[rows]), age[rows] = _correct(state, guess), guess.age
                outlook = guess.near.outlook
                has_values = ~np.isnan(guess.ahead(outlook.t2m)).all(axis=(0, 1))
                present |= {name for name, has in zip(outlook.models, has_values, strict=True) if has}

        uncovered = np.isnan(mean)
        share = uncovered.mean(axis=1)
        return Prediction(
            filled(mean, cases, state.arrays["climate"]),
            np.where(uncovered, _UNGUIDED_ERROR, spread),
            np.select([share == 1, share > 0.25], [WITHOUT_GUIDANCE, "with partial guidance"], NORMAL),
            notes=_notes(state, sorted(present), float(age[~uncovered].max(initial=0)), int(uncovered.sum())),
        )


def _sample(examples: Examples, effort: float) -> Examples:
    """Cases a few hours apart share nearly all their outcomes, so more of them would only cost time."""
    most = min(max(100, len(examples) // 5), int(effort * _MOST_ROWS / np.sqrt(48 * examples.cases.horizon)))
    chosen = examples[scattered(len(examples), most)]
    return replace(chosen, cases=chosen.cases.without_readings(np.resize(_WITHHELD, len(chosen))))


def _correct(state: State, guess: FirstGuess) -> tuple[Floats, Floats]:
    """The mean and the spread, NaN where there is no guidance."""
    arrays, valid = state.arrays, guess.cases.valid
    days = _days_learned(arrays)[valid % DAY]
    # Until readings show the site's bias at an hour of the day, it adds to the error there.
    unknown_bias = guess.room * _UNKNOWN_BIAS / np.sqrt(1 + days)
    if not state.facts["models"]:
        return guess.t2m, np.hypot(guess.spread, unknown_bias)

    covered = ~np.isnan(guess.t2m)
    raw = describe(guess, seasonal=state.facts["seasonal"]).values[:, covered].T
    features, linear, hidden = _designs(raw, valid[covered], arrays)
    learned = (linear @ arrays["linear"] + hidden @ arrays["network"])[:, 0]
    if "tree leaves" in arrays:
        share = _TW * (1 - _DAYS_FOR_TREES / arrays["days"].max()) ** 0.5
        learned += share * (trees.walk(arrays, features) - learned)
    correction, size = np.zeros((2, *valid.shape), np.float32)
    correction[covered] = learned
    size[covered] = arrays["size"] * np.maximum(1 + hidden @ arrays["spread"], 0.4)[:, 0]

    # What training has not shown counts for less: hours of the day without readings, and other weather models.
    support = guess.ahead(guess.near.support)
    trust = np.minimum(1, 2 * days / arrays["days"].max()) * np.where(support > 0, 1, 0.5)
    widening = 1 + 0.5 * np.maximum(1 - support / arrays["support"], 0) ** 2
    spread = np.hypot(guess.spread * (1 + trust * (size - 1)) * widening, unknown_bias)
    return guess.t2m + guess.room * correction * trust, spread


def _days_learned(arrays: Mapping[str, Floats]) -> Floats:
    """For each hour of the day (UTC), the days with a reading at or next to it."""
    return np.asarray(np.max([np.roll(arrays["days"], shift) for shift in (-1, 0, 1)], axis=0))


def _designs(raw: Floats, valid: Ints, arrays: Mapping[str, Floats]) -> tuple[Floats, Floats, Floats]:
    """For rows of features: their standard scores, the regression's terms, and the hidden layer."""
    # Live guidance is fresher than any that an archive offers. Treat it as the freshest that was seen.
    raw[:, AGE] = np.clip(raw[:, AGE], *arrays["ages"])
    features = scaled(raw, arrays["scaling"])
    factors = np.column_stack([_HX * harmonics(valid, DAY, 1), _AX * features[:, AGE]])
    return features, crossed(features * arrays["relevance"] ** _LP, factors), waves(features, arrays["layer"])


def _notes(state: State, present: list[str], oldest: float, uncovered: int) -> tuple[str, ...]:
    known = state.facts["models"]
    if not present:
        return ("There is no current guidance, so the range is wider.",) if known else ()
    notes = [f"Guidance from {', '.join(present)}.", *_progress(_days_learned(state.arrays))]
    if known and (unknown := [name for name in present if name not in known]):
        notes.append(f"No correction has been learned yet for {', '.join(unknown)}.")
    if absent := [name for name in known if name not in present]:
        notes.append(f"Missing from the guidance: {', '.join(absent)}.")
    if known and oldest > state.arrays["ages"][1] + _LATE:
        notes.append("The guidance is older than any in training, so the range is wider.")
    if uncovered:
        notes.append(f"The guidance misses {uncovered} of the hours. They come from history, with a wider range.")
    return tuple(notes)


def _progress(days: Floats) -> list[str]:
    """How much has been learned, for as long as that limits the forecast."""
    most, unread = int(days.max()), int((days < days.max() / 4).sum())
    if not most:
        return ["Nothing has been learned about this site yet, so this is the weather models' consensus."]
    notes = []
    if most < _YOUNG:
        notes.append(f"Learned from {most} day{'s' * (most > 1)} of readings so far. It improves as more come in.")
    if unread and most > 1:
        notes.append(f"{unread} hours of the day have few or no readings. They are less corrected, with a wider range.")
    return notes
