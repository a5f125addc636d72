"""The tuned recipe at a site with guidance."""

from dataclasses import replace

import numpy as np
import pytest

from tempcast.core.cases import cut
from tempcast.core.clock import DAY, HOUR
from tempcast.core.guidance import FIELDS
from tempcast.core.history import History
from tempcast.core.splits import Split
from tempcast.engine.fitting import fit_version
from tempcast.plugin.registry import build_model
from tempcast.testing.weather import START, made_up_record
from tests.neural.weather import MODELS, examples, rmse

RECORD = made_up_record(50)
UNTIL = START + 40 * DAY
ISSUED = UNTIL + np.array([0, 7, 24, 61])
HOURS_READ = {"dual": 24, "bilstm-kv": 24, "cnn-lstm-attention": 72}


def fitted(name, record=RECORD, until=UNTIL, start=None, every=5, **options):
    model = build_model(name, options)
    known = examples(model, record.until(until))[::every]
    return model, model.fit(Split(known, known[:0]), start)


def cases_of(model, record=RECORD):
    return examples(model, record, issued=ISSUED).cases


@pytest.fixture(scope="module")
def dual():
    return fitted("dual", every=1)


@pytest.mark.parametrize("name", MODELS)
def test_each_case_gets_its_own_forecast_whatever_it_lacks(name):
    model, state = fitted(name, epochs=1)
    cases = cases_of(model).without_readings(np.array([5, 0, 0, 9999])).without_guidance(np.arange(4) == 2)
    together = model.predict(state, cases)
    assert together.regime.tolist() == ["normal", "normal", "without guidance", "normal"]
    assert np.isfinite(together.mean).all() and (together.spread > 0).all()
    for row in range(4):
        assert model.predict(state, cases[row : row + 1]).mean[0] == pytest.approx(together.mean[row], abs=1e-3)
    if name in HOURS_READ:
        past, coming = together.explanation["attention"], together.explanation["attention_ahead"]
        assert (past.shape, coming.shape) == ((4, HOURS_READ[name]), (4, 24))
        assert past.sum(axis=1) + coming.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_field_that_the_guidance_lacks_is_given_no_weight():
    values = RECORD.guidance.values.copy()
    values[:, FIELDS.index("direction")] = np.nan
    record = replace(RECORD, guidance=replace(RECORD.guidance, values=values))
    model, state = fitted("dual", record, epochs=1)
    weights = model.predict(state, cases_of(model, record)).explanation["feature_attention"]
    assert (weights[:, :-1] > 0).all() and (weights[:, -1] == 0).all()
    assert weights.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_guidance_lowers_the_error_and_can_be_turned_off(dual):
    model, state = fitted("dual", guidance=False, network=False)
    later = examples(model, RECORD, issued=np.arange(UNTIL, UNTIL + 8 * DAY, 5))
    assert rmse(*dual, later) < 0.6 * rmse(model, state, later)


@pytest.mark.parametrize("options", [{"guidance": False}, {"recipe": "paper"}])
def test_history_alone_gives_what_a_site_without_guidance_gets(options):
    bare = made_up_record(50, guided=False)
    recipe = {"recipe": options.get("recipe", "tuned"), "epochs": 1}
    (model, state), (plain, expected) = fitted("td-lstm", **recipe | options), fitted("td-lstm", bare, **recipe)
    assert not model.needs.guidance
    forecast = model.predict(state, cases_of(model)).mean
    np.testing.assert_array_equal(forecast, plain.predict(expected, cases_of(plain, bare)).mean)


def test_the_network_learns_what_no_regression_can():
    # The guidance is too warm when the sky is clear or overcast, and too cold in between.
    record, random = made_up_record(130), np.random.default_rng(0)
    cloud = random.uniform(0, 100, 260)[(record.guidance.valid - START) // 12]
    record.guidance.values[:, 3] = cloud
    record.guidance.values[:, :2] += 3 * np.cos(2 * np.pi * cloud[:, None] / 100)
    until = START + 120 * DAY
    whole, bare = (fitted("dual", record, until, every=1, network=network) for network in (True, False))
    later = examples(whole[0], record, issued=np.arange(until, until + 8 * DAY, 5))
    assert rmse(*whole, later) < 0.99 * rmse(*bare, later)
    assert whole[1].facts["weighed"][whole[1].arrays["importance"].argmax()] == "guidance_cloud"


def test_where_late_guidance_ends_the_curve_fades_over_to_the_history(dual):
    model, state = dual
    late = replace(RECORD, guidance=RECORD.guidance.known_by((UNTIL - 2 * DAY) * HOUR))
    cases = cut(late, np.array([UNTIL + 12]), 24, model.needs.window)  # the last run reaches 11 hours further
    partial, unguided = (model.predict(state, each) for each in (cases, cases.without_guidance()))
    assert partial.regime == ["with partial guidance"] and "misses 13 of the hours" in partial.notes[-1]
    difference = (partial.mean - unguided.mean)[0]
    assert difference[12:] / difference[11:-1] == pytest.approx(np.exp(-1 / 12), rel=0.01)
    assert partial.spread[0, 11:].min() > partial.spread[0, 0]


@pytest.mark.parametrize(("name", "days"), [("dual", 0), ("bilstm-kalman", 0), ("dual", 1), ("dual", 3), ("dual", 21)])
def test_a_young_site_forecasts_at_once_and_no_worse_than_its_guidance(name, days):
    history = RECORD.history
    kept = (history.hours > UNTIL - days * DAY) & (history.hours <= UNTIL)
    young = replace(RECORD, history=History.of(history.hours[kept], {"t2m": history["t2m"][kept]}))
    trained = fit_version(young.until(UNTIL), name, {}, 48)
    model = build_model(name)
    cases = cut(young, np.arange(UNTIL, UNTIL + 5 * DAY, 7), 48, model.needs.window)
    forecast, observed = model.predict(trained.states[name], cases), history.t2m_at(cases.valid)
    assert np.nanstd(forecast.mean - observed) < 1.15 * np.nanstd(cases.guidance().mean - observed)
    assert ("Nothing has been learned" if days == 0 else "Learned from") in forecast.notes[1]
    assert bool(forecast.explanation) == (days > 0)


def test_an_update_keeps_the_network_and_takes_in_the_new_days(dual):
    old, new = dual[1], fitted("dual", until=UNTIL + 7 * DAY, start=dual[1], every=1)[1]
    assert new.arrays["days"].max() == old.arrays["days"].max() + 7
    assert new.arrays["channels"] is old.arrays["channels"]
    assert np.abs(new.arrays["network.output.weight"] - old.arrays["network.output.weight"]).max() < 0.01


@pytest.mark.parametrize("models", [(), (0,)], ids=["first guidance", "another weather model"])
def test_an_update_trains_afresh_when_there_is_more_to_read(models):
    before = replace(RECORD, guidance=RECORD.guidance.where(np.isin(RECORD.guidance.model, models)))
    model, old = fitted("dual", before, UNTIL - DAY, network=False)
    note = "No correction has been learned yet for beta" if models else "trained before this site had guidance"
    assert note in " ".join(model.predict(old, cases_of(model)).notes)
    updated, fresh = (fitted("dual", start=start, network=False)[1] for start in (old, None))
    np.testing.assert_equal(updated.arrays, fresh.arrays)


def test_the_kalman_filter_replays_each_day_with_the_guidance_of_that_day():
    cases = cut(RECORD, UNTIL + np.array([0, DAY, 0]), 24, 96, made_at=(UNTIL + 2 * DAY) * HOUR)
    replayed, positions = cases.earlier(np.array([DAY, 2 * DAY, 3 * DAY]))
    then = cut(RECORD, UNTIL - np.array([DAY, DAY, 3 * DAY]), 24, 24)
    assert len(replayed) == 2
    np.testing.assert_array_equal(replayed[positions].guidance().age, then.guidance().age)
    np.testing.assert_array_equal(replayed[positions].past("t2m", 24), then.past("t2m", 24))
