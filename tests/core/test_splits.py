import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.arrays import scattered
from tempcast.core.splits import cross_folds, holdout


def outcome_hours(issued, horizon):
    return set((issued[:, None] + np.arange(1, horizon + 1)).ravel().tolist())


@given(start=st.integers(0, 500_000), days=st.integers(20, 200), horizon=st.integers(1, 72))
def test_no_outcome_hour_serves_two_purposes(start, days, horizon):
    issued = start + np.flatnonzero(np.random.default_rng(days).random(days * 24) > 0.1)
    for fold in (holdout(issued, horizon), *cross_folds(issued, horizon, 3)):
        parts = [outcome_hours(issued[rows], horizon) for rows in (fold.train, fold.validation, fold.calibration)]
        assert parts[0]
        assert parts[2]
        assert sum(map(len, parts)) == len(set.union(*parts))


def test_cross_folds_hold_out_each_case_once():
    assert (sum(fold.calibration.astype(int) for fold in cross_folds(np.arange(5000), 48, 3)) == 1).all()


def test_calibration_blocks_stay_put_as_data_arrives_and_visit_every_season():
    issued = 450_000 + np.arange(8766)
    earlier, later = holdout(issued[:-168], 48), holdout(issued, 48)
    assert (later.calibration[:-168] == earlier.calibration).all()
    assert set(np.flatnonzero(later.calibration) * 4 // 8766) == {0, 1, 2, 3}


@given(count=st.integers(2000, 100_000))
def test_a_scattered_selection_holds_every_hour_of_the_day_alike(count):
    by_hour = np.bincount(scattered(count, 1200) % 24)
    assert by_hour.sum() == 1200
    assert by_hour.min() >= 30
