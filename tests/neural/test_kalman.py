from dataclasses import replace

import numpy as np
import pytest

from tempcast.plugin.registry import build_model
from tempcast_neural.kalman import track_bias, without_last_fortnight
from tests.neural.weather import START, examples, fitted, split, weather

NOISE = np.random.default_rng(0).normal(size=(14, 2000))


def test_a_known_bias_is_found_in_noise():
    found = track_bias(2 + NOISE / 2)
    assert found.mean() == pytest.approx(2, abs=0.05)
    assert found.std() < 0.25


def test_a_bias_that_jumps_is_followed():
    errors = np.repeat([-1.0, 3.0], 7)[:, None] + NOISE / 10
    assert track_bias(errors).mean() == pytest.approx(3, abs=0.1)


def test_missing_errors_are_skipped_and_too_few_correct_nothing():
    errors = np.full((14, 3), np.nan)
    errors[::2, 0], errors[-2:, 1] = -1.5, 4
    assert track_bias(errors).tolist() == pytest.approx([-1.5, 0, 0], abs=0.01)


def test_the_model_removes_a_bias_added_to_its_network_at_every_lead():
    record = weather(90)
    model, state = fitted("bilstm-kalman", record, 48, recipe="paper", epochs=1)
    cases = examples(model, record, 48, START + np.arange(80 * 24, 85 * 24, 24)).cases
    output = state.arrays["network.output.bias"] + 30 / state.arrays["scale"].astype(np.float32)
    warm = replace(state, arrays={**state.arrays, "network.output.bias": output})
    network_alone = build_model("bilstm", {"recipe": "paper"})
    assert network_alone.predict(warm, cases).mean - network_alone.predict(state, cases).mean == pytest.approx(30)
    errors = model.predict(warm, cases).mean - record.history.t2m_at(cases.valid)
    assert np.abs(errors.mean(axis=0)).max() < 4


def test_its_network_is_bilstm_trained_without_the_last_fortnight():
    filtered, plain = (build_model(name, {"recipe": "paper", "epochs": 1}) for name in ("bilstm-kalman", "bilstm"))
    data = split(filtered, weather(90), every=7)
    held_back = without_last_fortnight(data)
    assert data.train.cases.issued.max() - held_back.train.cases.valid.max() in range(14 * 24, 14 * 24 + 7)
    np.testing.assert_equal(filtered.fit(data, None).arrays, plain.fit(held_back, None).arrays)
