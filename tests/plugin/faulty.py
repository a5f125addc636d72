"""Models with one fault each."""

import numpy as np

from tempcast.plugin import ModelSpec, Needs, Options, Prediction, State, hookimpl


@hookimpl
def register_models(register):
    for name in ("Level", "Peeking", "Forgetful", "Fragile", "Short", "Diverging", "Missing"):
        register(ModelSpec(name.lower(), "A test model.", f"{__name__}:{name}"))


class LevelOptions(Options):
    offset: float = 0


class Level:
    """Sound: the mean of the last day, plus an offset."""

    Options = LevelOptions
    needs = Needs()

    def __init__(self, options):
        self.offset = options.offset

    def fit(self, data, start):
        return State(facts={"updates": start.facts["updates"] + 1 if start else 0})

    def predict(self, state, cases):
        level = np.nan_to_num(cases.past_mean("t2m", 23))[:, None] + self.offset
        return Prediction(level * np.ones(cases.horizon))


class Peeking(Level):
    def predict(self, state, cases):
        return Prediction(super().predict(state, cases).mean + np.nan_to_num(cases._inputs.settled[0, -1]) / 10)


class Forgetful(Level):
    def fit(self, data, start):
        self.offset = 1
        return State()


class Fragile(Level):
    def predict(self, state, cases):
        return Prediction(cases.past("t2m", 1) * np.ones(cases.horizon))


class Short(Level):
    def predict(self, state, cases):
        return Prediction(np.zeros((len(cases), 3)))


class Diverging(Level):
    def fit(self, data, start):
        return State({"weight": np.array([np.nan])})
