import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.sources.derived import dew_point, wind_components
from tempcast.sources.hourly import to_hourly

MINUTE = 60


@given(st.lists(st.tuples(st.integers(-40, 80), st.none() | st.integers(0, 30)), max_size=30))
def test_each_hour_takes_its_nearest_reading(readings):
    seconds = np.array([step * 5 * MINUTE for step, _ in readings], int)
    history = to_hourly(seconds, {"t2m": np.array([value for _, value in readings], float)})

    latest = {step * 5: value for step, value in readings if value is not None}
    expected = {}
    for hour in range(-5, 9):
        if near := [minute for minute in latest if -30 <= minute - 60 * hour < 30]:
            best = min(near, key=lambda minute: (abs(minute - 60 * hour), minute))
            expected[hour] = (latest[best], best > 60 * hour)
    found = {
        hour: (history["t2m"][hour - history.start], history.late[hour - history.start]) for hour in history.observed
    }
    assert found == expected


@given(st.lists(st.integers(0, 9), min_size=12, max_size=12), st.randoms())
def test_no_rain_is_lost_or_counted_twice(amounts, random):
    rows = [*range(12), 3, 7]
    random.shuffle(rows)
    history = to_hourly((np.array(rows) + 1) * 15 * MINUTE, {"tp": np.array(amounts, float)[rows]})
    assert (history.start, history["tp"].tolist()) == (1, [sum(amounts[at : at + 4]) for at in (0, 4, 8)])


def test_an_hour_that_is_not_late_holds_no_later_reading():
    columns = {"t2m": np.array([5, np.nan]), "sp": np.array([1000.0, 1001])}
    history = to_hourly(np.array([-10, 5]) * MINUTE, columns)
    assert (history["sp"].tolist(), history.late.tolist()) == ([1000], [False])


def test_wind_is_named_for_where_it_comes_from():
    u10, v10 = wind_components(np.array([2.0, 2, 0, 2]), np.array([270, 360, np.nan, np.nan]))
    assert u10 == pytest.approx([2, 0, 0, np.nan], nan_ok=True)
    assert v10 == pytest.approx([0, -2, 0, np.nan], nan_ok=True)


def test_dew_point_from_humidity():
    dew = dew_point(np.full(4, 20.0), np.array([50, 102, 0, 255]))
    assert dew == pytest.approx([9.3, 20, np.nan, np.nan], abs=0.05, nan_ok=True)
