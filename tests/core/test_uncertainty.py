from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tempcast.core.cases import cut
from tempcast.core.ensemble import Ensemble
from tempcast.core.periods import HIGH, LOW
from tempcast.core.prediction import Prediction
from tempcast.core.site import Thresholds
from tempcast.core.splits import Examples
from tempcast.core.uncertainty import ensembles, fit_errors
from tempcast.testing.weather import START, made_up_record

# Around a flat 2 °C: two members that each freeze at other hours, and two that stay mild.
ENSEMBLE = Ensemble(
    np.array([100]), np.full((1, 3), 2.0), np.ones((1, 3)), np.array([[0, -3, -4], [0, 0, -3], [1, 1, 1], [2, 0, 2.0]])
)


def test_a_low_and_its_chance_of_frost_come_from_each_members_own_minimum():
    [low] = ENSEMBLE.extremes(LOW, slice(0, 3), Thresholds())
    assert low["t2m"] == (-2 - 1 + 3 + 2) / 4
    assert low["chance"] == (2 + 0.5) / 5
    assert (low["start"], low["end"], low["onset"], low["hours_beyond"]) == (101, 103, 102, 0.75)


def test_a_thermometer_of_whole_degrees_reads_frost_from_half_a_degree_down():
    mild = replace(ENSEMBLE, mean=ENSEMBLE.mean + 2.4)  # its coldest member reaches 0.4
    chances = [replace(mild, resolution=step).extremes(LOW, slice(0, 3), Thresholds())["chance"] for step in (0.01, 1)]
    assert chances == [0.1, 0.3]


def test_a_chance_is_never_nil_or_certain():
    assert ENSEMBLE.extremes(HIGH, slice(0, 3), Thresholds(heat=50))["chance"] == 0.1
    assert ENSEMBLE.extremes(HIGH, slice(0, 3), Thresholds(heat=-50))["chance"] == 0.9


def test_degree_days_average_the_members_not_the_curve():
    heating, cooling, growing = ENSEMBLE.degree_days(slice(0, 3), Thresholds(heating_base=2, growing_base=2)).mean(2)
    assert_allclose([heating, cooling, growing], [[10 / 4 / 24], [0], [7 / 4 / 24]])


def test_each_hour_has_its_own_chance_and_the_night_is_never_less_likely_than_an_hour():
    assert ENSEMBLE.chance_below(0).tolist() == [[0.1, 0.3, 0.5]]
    [low] = replace(ENSEMBLE, offsets={"low": 3}).extremes(LOW, slice(0, 3), Thresholds())
    assert (low["chance"], low["onset"]) == (0.5, 102)


def test_it_is_safe_once_any_later_frost_is_under_half_the_alert_chance():
    thawing = replace(ENSEMBLE, paths=ENSEMBLE.paths[:, ::-1])  # frost from 101 on: 0.5, from 102: 0.3, then 0.1
    hours = [thawing.safe_from(slice(0, 3), Thresholds(alert_chance=chance))[0] for chance in (0.7, 0.5, 0.1)]
    assert hours == [102, 103, 104]


def test_periods_follow_solar_time():
    assert list(LOW.starts(0, 47, solar_offset=8)) == [11, 35]
    assert list(HIGH.starts(0, 23, solar_offset=-6)) == [13]


def errors_of_size(size, days, regime=None):
    issued = START + np.arange(days * 24)
    outcomes = np.random.default_rng(0).normal(0, size, (len(issued), 12))
    examples = Examples(cut(made_up_record(1, guided=False), issued, 12, 1), outcomes)
    return fit_errors(examples, Prediction(np.zeros_like(outcomes), regime=regime), solar_offset=0)


def half_width(errors, regime="normal"):
    [(_, ensemble)] = ensembles(errors, np.array([START]), Prediction(np.zeros((1, 12)), regime=np.array([regime])))
    quantiles = ensemble.quantiles()[0, 6:]
    assert (np.diff(quantiles) > 0).all()
    return (quantiles[:, -2] - quantiles[:, 1]).mean() / 2


def test_quantiles_match_those_of_known_errors():
    assert half_width(errors_of_size(2, days=700)) == pytest.approx(1.2816 * 2, rel=0.06)


def test_a_short_calm_record_is_not_trusted():
    assert half_width(errors_of_size(0.3, days=14)) > 2 * half_width(errors_of_size(0.3, days=700))


def test_each_regime_has_its_own_paths_and_an_unseen_one_is_wider():
    blind = np.arange(400 * 24) % 5 == 0
    errors = errors_of_size(np.where(blind, 4, 1)[:, None], 400, np.where(blind, "blind", "normal"))
    assert half_width(errors, "blind") == pytest.approx(4 * half_width(errors), rel=0.15)
    assert half_width(errors, "novel") > 1.2 * half_width(errors)
