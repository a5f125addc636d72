import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.history import History
from tempcast.core.quality import REACH, Flag, flags, screened
from tests.data import read_history

SITES = ["beijing", "budva", "campinas", "canberra", "chicago", "munich", "new_york", "sao_paulo", "seattle"]


def series(values, variable="t2m"):
    return History.of(np.arange(len(values)), {variable: np.array(values, float)})


def flagged(values, foresight=REACH, variable="t2m"):
    found = flags(series(values, variable), foresight).max(axis=1)
    return {int(hour): Flag(found[hour]) for hour in np.flatnonzero(found)}


def test_impossible_values_are_flagged_and_records_are_not():
    assert flagged([56.7, 85, 55, *[np.nan] * 9, -89.2, -127]) == {1: Flag.IMPOSSIBLE, 13: Flag.IMPOSSIBLE}


@pytest.mark.parametrize(
    ("values", "spikes"),
    [
        ([5, 6, 16, 6, 5], [2]),
        ([5, 6, -6, -7, 6, 5], [2, 3]),
        ([5, 6, 5, 25, 5, 25, 5], [3, 5]),
        ([5, 6, np.nan, 26, np.nan, 5], [3]),
        ([5, 6, 5, 35], [3]),
        ([20, 21, 3, 2, 1, 0], []),  # a front
        ([20, 21, 9], []),
        ([31, 32, 25, 31, 30], []),  # a thunderstorm
        ([15, np.nan, np.nan, 29, np.nan, np.nan, 39, np.nan, np.nan, 27], []),  # a desert, every three hours
    ],
)
def test_a_spike_comes_back_and_a_front_does_not(values, spikes):
    assert flagged(values) == dict.fromkeys(spikes, Flag.SPIKE)


def test_a_spike_shows_an_hour_later():
    assert (flagged([5, 6, 16, 6], foresight=0), flagged([5, 6, 16, 6], foresight=1)) == ({}, {2: Flag.SPIKE})


def test_a_stuck_sensor_is_flagged_from_when_it_shows_and_in_hindsight_from_its_start():
    values = [13.1, *[13.7] * 30, 13.2]
    assert flagged(values) == dict.fromkeys(range(1, 31), Flag.STUCK)
    assert list(flagged(values, foresight=0)) == list(range(25, 31))


def test_whole_degrees_may_rest_longer():
    assert (len(flagged([7] * 36)), len(flagged([2.8] * 36)), len(flagged([7] * 48))) == (0, 0, 48)


def test_calm_and_dry_spells_survive():
    assert flagged([0] * 500, variable="u10") == flagged([0] * 500, variable="tp") == {}


def test_screening_leaves_the_series_itself_alone():
    history = series([5, 6, 99, 6])
    assert np.isnan(screened(history)["t2m"]).tolist() == [False, False, True, False]
    assert history["t2m"][2] == 99


_RUNS = st.lists(st.tuples(st.sampled_from([np.nan, 0, 3.7, 13, 25, 99]), st.sampled_from([1, 1, 1, 2, 5, 30, 50])))
SERIES = _RUNS.map(lambda runs: [1.0] + [value for value, length in runs for _ in range(length)])


@given(SERIES, st.sampled_from([0, 1]))
def test_no_flag_sees_further_ahead_than_allowed(values, foresight):
    whole = flags(series(values), foresight)
    for hour in range(len(values)):
        assert flags(series(values[: hour + 1 + foresight]), foresight)[hour, 0] == whole[hour, 0]


@given(SERIES)
def test_a_part_is_judged_as_the_whole(values):
    history = series(values)
    whole = flags(history)
    for hour in range(0, len(values), 3):
        assert flags(history.between(hour - REACH, hour + REACH))[REACH, 0] == whole[hour, 0]


@pytest.mark.parametrize("site", SITES)
def test_real_weather_survives(shared, site):
    history = read_history(shared / "data" / f"{site}.csv")
    assert not any(flags(history, foresight).any() for foresight in (0, 1, REACH))
