import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tempcast.core.errors import TempcastError
from tempcast.core.raw_readings import RawReadings
from tempcast.sources.table.series import join
from tests.tables import read, table, times

NONE = RawReadings.of(np.array([]), {})


def hourly_rain(header, stamps, amounts, **answers):
    readings = read(table(f"time,t2m,{header}", stamps, [5] * len(stamps), amounts), **answers)
    return join([readings], NONE).history["tp"], readings.understood.notes


def test_amounts_add_up_over_the_hour_that_ends_at_the_label():
    rain, _ = hourly_rain("Rain (mm)", times("2024-03-05 07:00", 7, "20min"), [0, 1, 2, 3, 0, 0, 4])
    assert rain == pytest.approx([np.nan, 6, 4], nan_ok=True)


def test_an_hours_total_that_is_read_often_is_counted_once():
    rain, _ = hourly_rain("Hourly Rain(mm)", times("2024-03-05 07:00", 7, "20min"), [0, 1, 3, 6, 5, 3, 4])
    assert rain.tolist() == [0, 6, 4]


def test_an_airports_routine_report_holds_the_hour():
    stamps = [f"2024-03-05T{time}Z" for time in ("06:52", "07:20", "07:52", "07:56", "08:52")]
    rain, _ = hourly_rain("p01i", stamps, ["T", 0.1, 0.5, 0.01, 0.1])
    assert rain == pytest.approx([0, 12.7, 2.54])


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([5, 10, 15]), st.sampled_from(["step", "hour", "total"]))
def test_the_values_tell_the_kind_of_rain(seed, minutes, kind):
    random, each_hour = np.random.default_rng(seed), 60 // minutes
    steps = np.zeros(24 * each_hour + 1)
    for start in np.array([2, 9, 16]) * each_hour:
        shower = random.choice([0, 0.2, 0.2, 0.6, 1.4], random.integers(1, 3 * each_hour))
        steps[start : start + len(shower) + 1] = [1, *shower]
    last_hour = np.convolve(steps, np.ones(each_hour))[: len(steps)]
    written = {"step": steps, "hour": last_hour, "total": 120 + steps.cumsum()}[kind]
    rain, _ = hourly_rain("Regen (mm)", times("2024-03-05", len(steps), f"{minutes}min"), written.round(1))
    assert rain[1:] == pytest.approx(last_hour[each_hour::each_hour])


def test_a_rate_is_asked_about_since_it_looks_like_an_amount():
    stamps, rates = times("2024-03-05 07:00", 7, "20min"), [0, 3, 9, 0, 0, 3, 0]
    with pytest.raises(TempcastError, match=r"--rain step\|hour\|total\|rate"):
        hourly_rain("Sade (mm)", stamps, rates, columns={"tp": "Sade"})
    assert hourly_rain("Sade (mm)", stamps, rates, columns={"tp": "Sade"}, rain="rate")[0][1:] == pytest.approx([4, 1])


@pytest.mark.parametrize(
    ("step", "amounts", "reason"), [("10min", [1, 1, 2, 2, 2], "--rain"), ("3h", [0, 3, 0, 1], "more than an hour")]
)
def test_rain_that_is_not_of_one_step_is_left_out(step, amounts, reason):
    rain, notes = hourly_rain("Rain (mm)", times("2024-03-05", len(amounts), step), amounts)
    assert np.isnan(rain).all()
    assert reason in notes[0]


def test_consecutive_files_share_the_hour_between_them():
    stamps = times("2024-03-05 07:20", 6, "20min")
    halves = [
        read(table("time,t2m,Rain (mm)", part, [5] * len(part), [1] * len(part)), rain="step")
        for part in (stamps[:2], stamps[2:])
    ]
    assert join(halves, NONE).history["tp"] == pytest.approx([np.nan, 3, 3], nan_ok=True)
