"""A made-up site whose weather has a known structure, and examples cut from it."""

import numpy as np

from tempcast.core.cases import cut
from tempcast.core.history import VARIABLES, History
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.splits import Examples, holdout
from tempcast.plugin.registry import build_model

START = 1200 * 380  # the first hour of a cycle of held-out blocks
MODELS = ["dual", "bilstm", "bilstm-feature", "bilstm-kv", "bilstm-kalman", "td-lstm", "cnn-lstm-attention"]


def weather(days, variables=VARIABLES):
    """A daily and an annual wave, and warm spells that the pressure gives away a day ahead."""
    hours = START + np.arange(days * 24)
    noise = np.random.default_rng(0).normal(size=(len(hours) + 35, 6))
    spells = np.convolve(noise[:, 0], np.ones(12) / np.sqrt(12), "valid")
    t2m = 10 + 5 * np.sin(hours * 2 * np.pi / 24) + 8 * np.sin(hours * 2 * np.pi / 8766) + 2 * spells[:-24]
    others = noise[35:].T
    columns = {
        "t2m": t2m,
        "d2m": t2m - 5 + others[1] / 2,
        "sp": 1000 + 3 * spells[24:],
        "u10": others[3],
        "v10": others[4],
        "tp": np.maximum(others[5], 0),
    }
    return Record(Site("test", 45, 0), History.of(hours, {name: columns[name] for name in variables}))


def examples(model, record, horizon=24, issued=None):
    issued = record.history.hours[:-1] if issued is None else issued
    cases = cut(record, issued, horizon, model.needs.window)
    return Examples(cases, record.history.t2m_at(cases.valid).astype(np.float32))


def split(model, record, horizon=24, every=1):
    chosen = examples(model, record, horizon)[::every]
    return holdout(chosen.cases.issued, horizon).split(chosen)


def fitted(name, record, horizon=24, every=7, **options):
    """A model and its state, from few cases so that it is quick."""
    model = build_model(name, options)
    return model, model.fit(split(model, record, horizon, every), None)


def rmse(model, state, held_out):
    return np.sqrt(np.nanmean((model.predict(state, held_out.cases).mean - held_out.outcomes) ** 2))
