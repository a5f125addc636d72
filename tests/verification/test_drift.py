import numpy as np
import pytest

from tempcast.verification.drift import Drift, find_drift
from tests.verification.made_up import START, card_of, off_by, series


def drift(daily_errors, held_out_rmse=None):
    truth, issued = series(np.zeros(2400)), START + 24 * np.arange(len(daily_errors))
    return find_drift(card_of(off_by(np.array(daily_errors)[:, None], truth, issued, 24), truth), held_out_rmse)


def test_the_record_is_the_earlier_scores_where_there_are_enough():
    assert drift([1] * 40 + [-2] * 14, held_out_rmse=5) == Drift("auto", 2, -2, 14 * 24, record=1, held_out=False)


def test_a_young_model_is_held_against_its_error_in_training():
    assert drift([3] * 8, held_out_rmse=1.5) == Drift("auto", 3, 3, 8 * 24, record=1.5, held_out=True)


@pytest.mark.parametrize(
    ("daily_errors", "held_out_rmse"),
    [
        ([1] * 40 + [1.4] * 14, None),
        ([1] * 53 + [12], None),
        ([9] * 3, 1),
        ([9] * 20, None),
        ([3] * 40 + [1] * 14, 0.1),
    ],
    ids=["slightly worse", "one bad day", "too few days", "no record", "better"],
)
def test_what_is_no_drift(daily_errors, held_out_rmse):
    assert drift(daily_errors, held_out_rmse) is None
