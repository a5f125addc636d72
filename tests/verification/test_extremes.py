from dataclasses import replace

import numpy as np
import pytest
import scores
import xarray as xr

from tempcast.verification.axes import CHANCE
from tests.verification.made_up import SITE, START, card_of, daily_cycle, made_up, off_by, series, valid_hours

approx = pytest.approx


def test_the_three_views_of_a_low_and_their_timing():
    truth = series(daily_cycle(3))  # 5 °C at 03:00
    run = made_up([START + 12], truth.t2m_at(valid_hours([START + 12], 24) - 2) + 1)  # 6 °C, at 05:00
    run.extremes["t2m"], run.extremes["hour"] = 4.5, START + 24 + 2
    issued, curve, at_hour = (
        card_of(run, truth).peaks("low", v)["all"] for v in ("issued", "curve", "at_observed_hour")
    )
    assert (issued["bias"].value, issued["timing_bias"].value, issued["under_size"].value) == (-0.5, -1, 0.5)
    assert (curve["bias"].value, curve["timing_bias"].value, curve["over_share"].value) == (1, 2, 1)
    assert at_hour["bias"].value == approx(1 + 5 * (1 - np.cos(np.pi / 6)), abs=0.01)


def test_the_first_night_is_kept_apart_from_the_second():
    truth = series(daily_cycle(9))
    card = card_of(off_by(np.repeat([1, 3], 24), truth, START + 12 + 24 * np.arange(5)), truth)
    first, second = (card.peaks("low", ahead=ahead)["all"] for ahead in card.days_ahead("low"))
    assert (first["bias"].value, first["bias"].count, first["far_over_share"].value) == (1, 5, 0)
    assert (second["bias"].value, second["bias"].count, second["far_over_share"].value) == (3, 5, 1)


@pytest.mark.parametrize(("missing", "nights"), [(2, [1, 2]), (3, [2])])
def test_an_observed_extreme_needs_all_but_two_hours(missing, nights):
    temperatures = daily_cycle(3)
    run = off_by(1, series(temperatures), [START + 12])
    temperatures[20 : 20 + missing] = np.nan
    assert card_of(run, series(temperatures)).days_ahead("low") == nights


def test_one_provisional_hour_makes_the_night_provisional():
    truth = series(daily_cycle(3), provisional=np.arange(72) >= 56)
    run = off_by(1, truth, [START + 12])
    assert [card_of(run, truth, provisional=part).days_ahead("low") for part in (False, True)] == [[1], [2]]


def test_timing_is_right_anywhere_among_tied_readings():
    run = off_by(0, series(daily_cycle(3)), [START + 12])
    assert card_of(run, series(daily_cycle(3).round())).peaks("low")["all"]["timing_mae"].value == 0


def frosty(lows, chances):
    truth = series(np.repeat([5, *lows], 24), START - 12)
    run = off_by(0, truth, START + 12 + 24 * np.arange(len(lows)), hours=24)
    run.extremes["chance"] = chances
    return card_of(run, truth)


def test_hits_misses_false_alarms_and_brier():
    lows, chances = np.array([-3, 0, -1, 0.1, 4, 6]), np.array([0.9, 0.3, 0.29, 0.6, 0.05, 0.05])
    card = frosty(lows, chances)
    figures = card.warnings("low")["all"]
    assert [figures[name].value for name in ("events", "hits", "misses", "false_alarms")] == [3, 2, 1, 1]
    oracle = scores.probability.brier_score(xr.DataArray(chances), xr.DataArray(1.0 * (lows <= 0)))
    assert figures["brier"].value == approx(float(oracle))
    reliability = {group: each["event_share"] for group, each in card.warnings("low", axis=CHANCE).items()}
    assert {group: (share.value, share.count) for group, share in reliability.items()} == {
        "0-10": (0, 2),
        "10-30": (1, 1),
        "30-50": (1, 1),
        "50-70": (0, 1),
        "90-100": (1, 1),
    }


def test_a_frost_counts_once_by_its_last_forecast():
    truth = series(daily_cycle(3, mean=4))
    figures = card_of(off_by(np.array([[0], [0], [6]]), truth, START + np.array([9, 12, 15]), 24), truth).warnings(
        "low"
    )
    assert [figures["all"][name].value for name in ("events", "misses")] == [1, 1]


def test_heat_is_judged_by_the_threshold_that_the_forecast_had():
    truth = series(daily_cycle(3))
    then = replace(SITE, thresholds=replace(SITE.thresholds, heat=15))
    assert card_of(off_by(1, truth, [START], site=then), truth).warnings("high")["all"]["hits"].value == 1
