"""The dual-attention study's task: one training year, and one network for each horizon."""

from functools import cache

import numpy as np

from benchmarks.protocol import DATA, read_history, seconds
from tempcast.core.arrays import Floats
from tempcast.core.cases import cut
from tempcast.core.clock import DAY, HOUR, YEAR
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.splits import Examples, Split, holdout
from tempcast.plugin import State
from tempcast.plugin.registry import build_model
from tempcast_neural.kalman import without_last_fortnight

SITES = {"campinas": (-22.9, -47.1), "shijiazhuang": (38.0, 114.5)}
HORIZONS = (12, 24, 36, 48)
NETWORKS = ("bilstm", "bilstm-feature", "bilstm-kv", "dual", "td-lstm")
EVERY = 7  # hours between issues, so that every hour of the day has its turn
TEST_FROM = int(seconds(["2025-01-01"])[0]) // HOUR
ISSUED = np.arange(TEST_FROM, TEST_FROM + 365 * DAY - max(HORIZONS), EVERY)
_RUN_IN = 14 * DAY


@cache
def record_of(site: str) -> Record:
    return Record(Site(site, *SITES[site]), read_history(DATA / f"{site}.csv"))


def train(site: str, model: str, horizon: int, seed: int) -> State:
    """Every network learns from the year that ends a fortnight before the test.

    That is what bilstm-kalman trains on, so its network is exactly bilstm's.
    """
    built = build_model(model, {"recipe": "paper", "seed": seed})
    record = record_of(site).until(TEST_FROM)
    cases = cut(record, np.arange(TEST_FROM - _RUN_IN - YEAR, TEST_FROM), horizon, built.needs.window)
    examples = Examples(cases, record.truth.t2m_at(cases.valid).astype(np.float32))
    examples = examples[~np.isnan(cases.past("t2m", 1)[:, 0]) & ~np.isnan(examples.outcomes).all(axis=1)]
    return built.fit(without_last_fortnight(holdout(examples.cases.issued, horizon).split(examples)), None)


def forecast(site: str, model: str, horizon: int, state: State) -> Floats:
    """(issues, leads)"""
    built = build_model(model, {"recipe": "paper"})
    return built.predict(state, cut(record_of(site), ISSUED, horizon, built.needs.window)).mean


def persistence(site: str, horizon: int) -> Floats:
    built = build_model("persistence")
    cases = cut(record_of(site), ISSUED, horizon, built.needs.window)
    past = cut(record_of(site).until(TEST_FROM), np.arange(TEST_FROM - YEAR, TEST_FROM), horizon, built.needs.window)
    examples = Examples(past, record_of(site).until(TEST_FROM).truth.t2m_at(past.valid))
    return built.predict(built.fit(Split(examples, examples[:0]), None), cases).mean


def observed(site: str, horizon: int) -> Floats:
    return record_of(site).truth.t2m_at(ISSUED[:, None] + np.arange(1, horizon + 1))
