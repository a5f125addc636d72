import numpy as np
import pytest

from tempcast.verification.axes import ALL, MONTH
from tempcast.verification.scores import skill
from tempcast.verification.tally import Score, Tally


def daily(scores, days, axis=ALL, month=1):
    return Tally(scores, 24 * np.arange(days), np.broadcast_to(month, days)).by(axis)


def spells(random, days):
    """Errors that last for days, with a true mean of 0."""
    return np.convolve(random.normal(size=days + 2), np.ones(3), "valid")


@pytest.mark.parametrize("weeks", [5, 10, 52])
def test_intervals_hold_the_true_value_about_nineteen_times_in_twenty(weeks):
    random = np.random.default_rng(1)
    figures = [daily({"bias": Score(spells(random, 7 * weeks))}, 7 * weeks)["all"]["bias"] for _ in range(400)]
    assert 0.89 < np.mean([figure.low <= 0 <= figure.high for figure in figures]) < 0.98


def test_the_interval_of_a_mean_is_the_textbook_one_for_independent_cases():
    error = np.random.default_rng(2).normal(size=3500)
    bias = daily({"bias": Score(error)}, 3500)["all"]["bias"]
    assert bias.high - bias.low == pytest.approx(2 * 1.96 / 3500**0.5, rel=0.12)


def test_pairing_finds_a_small_steady_gain_under_large_swings_of_weather():
    error = spells(np.random.default_rng(3), 70)
    figures = daily(skill(0.98 * error, error), 70)["all"]
    assert figures["own_rmse"].high > figures["rival_rmse"].value
    assert (figures["skill"].low, figures["skill"].high) == pytest.approx((0.02, 0.02))


def test_a_group_with_too_few_weeks_has_no_interval_and_no_winner():
    by_month = daily(skill(np.ones(63), np.full(63, 2.0)), 63, MONTH, month=np.repeat([1, 2], [35, 28]))
    assert [(each["skill"].value, each["skill"].has_interval, each["skill"].sign) for each in by_month.values()] == [
        (0.5, True, 1),
        (0.5, False, 0),
    ]


def test_a_perfect_rival_gives_no_skill_rather_than_an_infinite_one():
    figure = daily(skill(np.ones(70), np.zeros(70)), 70)["all"]["skill"]
    assert np.isnan(figure.value)
    assert figure.sign == 0
