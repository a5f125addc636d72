import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import World
from tempcast.verification.axes import ALL, MONTH
from tempcast.verification.scores import skill
from tempcast.verification.tally import Cells, Stretch


def daily(terms, axis=ALL, month=1, first_day=0):
    issued = 24 * (first_day + np.arange(len(next(iter(terms.values())))))
    return Cells(terms, issued, np.broadcast_to(month, len(issued)), Stretch(issued[0], issued[-1])).by(axis).tally


@pytest.mark.parametrize(
    "world", [World(1, None), World(4, None), World(4, 91)], ids=["month", "pooled month", "pooled"]
)
def test_intervals_hold_the_true_value_about_nineteen_times_in_twenty(world):
    assert all(0.92 <= share <= 0.98 for share in world.coverage(700).values())


def test_neighbouring_sites_would_give_false_certainty_if_their_weeks_were_kept_apart():
    assert World(8, 91).coverage(100, by_site=True)["bias"] < 0.8


def test_the_interval_of_a_mean_is_students_over_the_weeks_and_somewhat_wider():
    error = np.random.default_rng(2).normal(size=42)
    bias = daily({"bias": error}).by(ALL)["all"]["bias"]
    low, high = stats.ttest_1samp(error.reshape(6, 7).mean(axis=1), 0).confidence_interval()
    assert ((bias.low + bias.high) / 2, bias.high - bias.low) == pytest.approx(
        (error.mean(), (1.14 + 0.25 / 6) * (high - low)), rel=1e-3
    )


def test_the_tallies_of_different_weeks_add_up_to_that_of_all():
    own, rival = np.random.default_rng(4).normal(size=(2, 70))
    parts = daily(skill(own[:21], rival[:21])) + daily(skill(own[21:], rival[21:]), first_day=21)
    assert parts.figures == pytest.approx(daily(skill(own, rival)).figures)


def test_intervals_stay_within_what_a_score_can_be():
    rare = np.arange(28) == 3
    figures = daily({"mae": 1.0 * rare, "over_share": 1.0 * ~rare}).by(ALL)["all"]
    assert 0 < figures["mae"].low < 1 / 28 < figures["mae"].high
    assert 0 < figures["over_share"].low < 27 / 28 < figures["over_share"].high < 1


def test_pairing_finds_a_small_steady_gain_under_large_swings_of_weather():
    error = np.convolve(np.random.default_rng(3).normal(size=72), np.ones(3), "valid")
    figures = daily(skill(0.98 * error, error)).by(ALL)["all"]
    assert figures["own_rmse"].high > figures["rival_rmse"].value
    assert (figures["skill"].low, figures["skill"].high) == pytest.approx((0.02, 0.02), abs=1e-6)


def test_one_week_of_huge_misses_by_the_rival_does_not_hide_that_it_lost_every_week():
    figure = daily(skill(np.ones(30), np.where(np.arange(30) // 7 == 1, 4.0, 2.0))).by(ALL)["all"]["skill"]
    assert figure.sign == 1


def test_four_weeks_are_enough_for_a_winner_and_three_are_not():
    by_month = daily(skill(np.ones(49), np.full(49, 2.0)), MONTH, month=np.repeat([2, 3], [28, 21])).by(MONTH)
    assert [(each["skill"].value, each["skill"].has_interval, each["skill"].sign) for each in by_month.values()] == [
        (0.5, True, 1),
        (0.5, False, 0),
    ]


def test_a_perfect_rival_gives_no_skill_rather_than_an_infinite_one():
    figure = daily(skill(np.ones(70), np.zeros(70))).by(ALL)["all"]["skill"]
    assert np.isnan(figure.value)
    assert figure.sign == 0
