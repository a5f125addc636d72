import numpy as np
from numpy.testing import assert_allclose
from sklearn import linear_model

from tempcast.core.climate import fit_climate, normal_at
from tempcast.learning.regression import Ridge
from tempcast_statistical import trees

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.standard_normal((3000, 8)).astype(np.float32)
TARGETS = 5 + FEATURES[:, :2] * FEATURES[:, 2:4] + FEATURES[:, 4:6]


def test_the_stored_trees_predict_as_lightgbm_does():
    booster = trees.grow(FEATURES[:2000], TARGETS[:2000, 0], 30)
    walked = trees.walk(trees.to_arrays(booster), FEATURES[2000:])
    assert np.std(walked - TARGETS[2000:, 0]) < 0.8 * np.std(TARGETS[2000:, 0])
    assert_allclose(walked, booster.predict(np.rint(16 * FEATURES[2000:])), atol=1e-4)


def test_ridge_agrees_with_scikit_learn():
    for penalty in (50.0, np.array([1.0, 900.0])):
        expected = linear_model.Ridge(penalty, fit_intercept=False).fit(FEATURES, TARGETS).coef_.T
        assert_allclose(Ridge(FEATURES).solve(TARGETS, penalty), expected, atol=1e-4)


def test_ridge_learned_in_parts_with_gaps_is_the_regression_on_what_is_known():
    targets = np.where((FEATURES[:, :1] > -0.3) & [False, True], np.nan, FEATURES[:, :2] + FEATURES[:, 2:4] / 2)
    first = Ridge(FEATURES[:2500])
    weights = Ridge(FEATURES[2500:], first.gram).solve(targets[2500:], 5.0, first.solve(targets[:2500], 5.0))
    for column, known in enumerate(~np.isnan(targets.T)):
        expected = linear_model.Ridge(5, fit_intercept=False).fit(FEATURES[known], targets[known, column]).coef_
        assert_allclose(weights[:, column], expected, atol=0.02 if column else 1e-4)


def test_a_year_gives_the_seasons_and_two_months_are_not_extrapolated():
    hours = np.arange(2 * 8766)
    values = 10 - 12 * np.cos(2 * np.pi * hours / 8766) + 3 * np.sin(2 * np.pi * hours / 24)
    assert_allclose(normal_at(fit_climate(hours[:8766], values[:8766]), hours), values, atol=0.02)
    from_spring = normal_at(fit_climate(hours[1500:3000], values[1500:3000]), hours)
    assert values[1500:3000].min() < from_spring.min() < from_spring.max() < values[1500:3000].max()
