import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from tempcast.core.errors import UsageError
from tempcast.core.history import History
from tempcast.engine.fitting import fit_version
from tempcast.plugin.registry import build_model
from tempcast_neural.paper import dates
from tests.data import hour
from tests.neural.weather import MODELS, START, examples, fitted, rmse, split, weather

RECORD = weather(70)
ISSUED = START + np.array([1500, 1524, 1531, 1548])
EXPLAINS = {
    "dual": {"importance": 6, "feature_attention": 6, "attention": 24},
    "bilstm-feature": {"importance": 6, "feature_attention": 6},
    "bilstm-kv": {"importance": 6, "attention": 24},
    "td-lstm": {},
    "cnn-lstm-attention": {"attention": 72},
}


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
@pytest.mark.parametrize("name", MODELS)
def test_each_case_gets_its_own_finite_explained_forecast(name, recipe):
    model, state = fitted(name, RECORD, every=23, recipe=recipe, epochs=1)
    cases = examples(model, RECORD, issued=ISSUED).cases.without_readings(np.array([5, 0, 0, 9999]))
    together = model.predict(state, cases)
    assert together.mean.shape == (4, 24) and np.isfinite(together.mean).all()
    for row in range(4):
        assert model.predict(state, cases[row : row + 1]).mean[0] == pytest.approx(together.mean[row], abs=1e-3)
    sizes = {kind: weights.shape[1] for kind, weights in together.explanation.items()}
    assert sizes == EXPLAINS.get(name, {"importance": 6})
    for weights in together.explanation.values():
        assert weights.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_seed_repeats_exactly_and_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    (model, first), (_, again), (_, other) = (fitted("dual", RECORD, seed=seed) for seed in (1, 1, 2))
    model.predict(first, examples(model, RECORD, issued=ISSUED).cases)
    np.testing.assert_equal(first.arrays, again.arrays)
    assert (first.arrays["network.output.weight"] != other.arrays["network.output.weight"]).all()
    assert torch.equal(before, torch.get_rng_state())


def test_the_forest_and_the_tuned_model_find_the_variable_that_foretells_the_weather():
    record = weather(420)
    model, state = fitted("dual", record.until(START + 380 * 24), every=5)
    later = examples(model, record, issued=START + np.arange(385 * 24, 415 * 24, 7))
    assert model.predict(state, later.cases).explanation["importance"][0, 2] > 0.8
    assert rmse(model, state, later) < 1.3  # the spells alone make a climatology err by 2


def test_the_paper_recipe_learns_the_daily_cycle():
    model, state = fitted("td-lstm", RECORD, every=1, recipe="paper", epochs=6)
    assert rmse(model, state, split(model, RECORD).validation) < 3  # a constant errs by over √(5²/2 + 2²) = 4.06


@pytest.mark.parametrize(("name", "horizon"), [("dual", 1), ("bilstm-kalman", 168)])
def test_a_short_history_of_temperature_alone_is_enough(name, horizon):
    record = weather(42, ["t2m"])  # a shorter one holds out too little to be given a score
    trained = fit_version(record, name, {}, horizon)
    model = build_model(name)
    prediction = model.predict(trained.states[name], examples(model, record, horizon)[-1:].cases)
    assert prediction.explanation["importance"].tolist() == [[1, 0, 0, 0, 0, 0]]
    assert trained.version.rmse < 1.2 * trained.version.persistence_rmse


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
def test_a_sensor_that_never_changes_trains_to_finite_forecasts(recipe):
    history = RECORD.history.until(RECORD.history.end)
    history["tp"][:] = 0
    model, state = fitted("dual", replace(RECORD, history=history), recipe=recipe, epochs=1)
    assert np.abs(model.predict(state, examples(model, RECORD, issued=ISSUED).cases).mean).max() < 40


def test_losing_every_other_variable_after_training_only_degrades_the_forecast():
    model, state = fitted("dual", RECORD, every=1, network=False)
    broken = replace(RECORD, history=History.of(RECORD.history.hours, {"t2m": RECORD.history["t2m"]}))
    whole, degraded = (rmse(model, state, examples(model, record)[900::7]) for record in (RECORD, broken))
    assert whole < degraded < 2.5


def test_an_update_learns_the_new_week_and_keeps_the_other_seasons():
    record = weather(400)
    model, old = fitted("bilstm", record.until(START + 380 * 24), every=5)
    new = model.fit(split(model, record.until(START + 387 * 24), every=5), old)
    week, seasons = (examples(model, record)[rows] for rows in (slice(380 * 24, 386 * 24), slice(0, 380 * 24, 37)))
    assert rmse(model, new, week) < rmse(model, old, week)
    assert rmse(model, new, seasons) < 1.01 * rmse(model, old, seasons)
    assert new.arrays["climate"] is old.arrays["climate"]
    assert len(new.facts["losses"]) == 2 and new.facts["losses"][0] == pytest.approx(min(old.facts["losses"]), rel=0.1)


def test_an_update_without_new_cases_changes_nothing():
    model, state = fitted("td-lstm", RECORD)
    np.testing.assert_equal(model.fit(split(model, RECORD, every=7), state).arrays, state.arrays)


@pytest.mark.parametrize("earlier", [weather(55), weather(140, ["t2m"])], ids=["outgrown", "new variables"])
def test_an_update_to_a_much_changed_history_trains_afresh(earlier):
    (model, stale), (_, fresh) = (fitted("dual", record, network=False) for record in (earlier, weather(150)))
    np.testing.assert_equal(model.fit(split(model, weather(150), every=7), stale).arrays, fresh.arrays)


@pytest.mark.parametrize(
    ("hours", "fault", "afresh"),
    [(48, 15, True), (48, np.nan, True), (48, 0.5, False), (8, np.nan, False)],
    ids=["corrected", "filled in", "slightly revised", "a few late readings"],
)
def test_an_update_trains_afresh_once_the_past_has_changed(hours, fault, afresh):
    record = weather(150)
    history = record.history.until(START + 143 * 24)
    history["t2m"][1500 : 1500 + hours] += fault
    model, old = fitted("dual", replace(record, history=history), every=1, network=False)
    new = model.fit(split(model, record, every=1), old)
    fresh = model.fit(split(model, record, every=1), None)
    assert np.array_equal(new.arrays["weights"], fresh.arrays["weights"]) == afresh


def test_an_update_trains_afresh_once_a_period_is_excluded():
    record = weather(150)
    model, old = fitted("dual", record, every=1, network=False)
    site = replace(record.site, excluded=((START + 1500, START + 1524),))
    cleaned = split(model, replace(record, site=site), every=1)
    np.testing.assert_equal(model.fit(cleaned, old).arrays, model.fit(cleaned, None).arrays)


@pytest.mark.parametrize(
    "options",
    [
        *({"recipe": "best"}, {"epochs": 0}, {"rate": "nan"}, {"seed": -1}),
        *({"recipe": "paper", "network": "no"}, {"recipe": "paper", "guidance": "yes"}),
    ],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(UsageError, match="Bad option for dual"):
        build_model("dual", options)


def test_dates_are_year_month_and_day():
    assert dates(np.array([hour("2024-02-29T23:00"), hour("1969-12-31")])).tolist() == [[2024, 2, 29], [1969, 12, 31]]


def test_slow_libraries_load_only_when_needed():
    script = """
import sys, tempcast_neural
assert "torch" not in sys.modules
from tests.neural.weather import fitted, weather
fitted("td-lstm", weather(40))
assert not {"torch._dynamo", "sklearn"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=__file__.rpartition("tests")[0], check=True)
