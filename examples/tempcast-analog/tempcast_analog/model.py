"""Find the past days most like the last one, and average what followed them."""

import numpy as np
from pydantic import Field

from tempcast.core.arrays import Floats, scattered
from tempcast.core.climate import fit_climate, harmonics, normal_at
from tempcast.plugin import Cases, Needs, Options, Prediction, Split, State


class AnalogOptions(Options):
    neighbours: int = Field(default=30, ge=1, le=500)


class Analog:
    Options = AnalogOptions
    needs = Needs(window=24, days=30)

    def __init__(self, options: AnalogOptions) -> None:
        self.neighbours = options.neighbours

    def fit(self, data: Split, start: State | None) -> State:
        train = data.train[scattered(len(data.train), 5000)]
        climate = fit_climate(train.cases.valid[:, 0], train.outcomes[:, 0])
        sequels = train.outcomes - normal_at(climate, train.cases.valid)
        whole = ~np.isnan(sequels).any(axis=1)
        return State({"climate": climate, "days": _last_day(train.cases, climate)[whole], "sequels": sequels[whole]})

    def predict(self, state: State, cases: Cases) -> Prediction:
        climate, days, sequels = (state.arrays[name] for name in ("climate", "days", "sequels"))
        distance = (days**2).sum(axis=1) - 2 * _last_day(cases, climate) @ days.T
        nearest = np.argsort(distance, axis=1)[:, : self.neighbours]
        return Prediction(normal_at(climate, cases.valid) + sequels[nearest].mean(axis=1))


def _last_day(cases: Cases, climate: Floats) -> Floats:
    """Its departures from the normal (none where an hour is missing), and the time of day at which it ends."""
    departures = np.nan_to_num(cases.past("t2m", 24) - normal_at(climate, cases.past_hours(24)))
    return np.hstack([departures, 10 * harmonics(cases.issued, 24, 1)]).astype(np.float64)
