import numpy as np
import pytest

from tempcast.sources.table.series import join
from tests.tables import read, table, times


def hourly_rain(header, stamps, amounts):
    readings = read(table(f"time,t2m,{header}", stamps, [5] * len(stamps), amounts))
    return join([readings]).history["tp"], readings.understood.notes


def test_amounts_add_up_over_the_hour_that_ends_at_the_label():
    rain, _ = hourly_rain("Rain (mm)", times("2024-03-05 07:00", 7, "20min"), [9, 1, 2, 3, 0, 0, 4])
    assert rain == pytest.approx([np.nan, 6, 4], nan_ok=True)


def test_an_hours_total_that_is_read_often_is_counted_once():
    rain, _ = hourly_rain("Hourly Rain(mm)", times("2024-03-05 07:00", 7, "20min"), [0, 1, 3, 6, 5, 3, 4])
    assert rain.tolist() == [0, 6, 4]


def test_an_airports_routine_report_holds_the_hour():
    stamps = [f"2024-03-05T{time}Z" for time in ("06:52", "07:20", "07:52", "07:56", "08:52")]
    rain, _ = hourly_rain("p01i", stamps, ["T", 0.1, 0.5, 0.01, 0.1])
    assert rain == pytest.approx([0, 12.7, 2.54])


@pytest.mark.parametrize(
    ("step", "amounts", "reason"),
    [("10min", [count // 3 for count in range(60)], "running total"), ("3h", [0, 3, 0, 1], "more than an hour")],
)
def test_rain_that_is_not_of_one_step_is_left_out(step, amounts, reason):
    rain, notes = hourly_rain("Rain (mm)", times("2024-03-05", len(amounts), step), amounts)
    assert np.isnan(rain).all()
    assert reason in notes[0]


def test_consecutive_files_share_the_hour_between_them():
    stamps = times("2024-03-05 07:20", 6, "20min")
    halves = [
        read(table("time,t2m,Rain (mm)", part, [5] * len(part), [1] * len(part))) for part in (stamps[:2], stamps[2:])
    ]
    assert join(halves).history["tp"] == pytest.approx([np.nan, 3, 3], nan_ok=True)
