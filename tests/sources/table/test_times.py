from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.errors import TempcastError
from tests.data import seconds
from tests.tables import read, table, times


def instants(stamps, **answers):
    return read(table("time,t2m", (f'"{stamp}"' for stamp in stamps), range(len(stamps))), **answers).seconds.tolist()


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-25 13:05",
        "2024-03-25T13:04:59.999",
        "2024-03-25T14:05:00+01:00",
        "2024-03-25 18:35:00 +0530",
        "2024-03-25 08:05:00-05",
        "2024-03-25 13:05:00 +0000 UTC",
        "2024/3/25 1:05:00 PM",
        "25.03.2024   13:05",
        "25. 3. 2024 13:05",
        "03/25/24 1:05 p.m.",
        "25-Mar-2024 13:05",
        "Monday, March 25th, 2024 at 1:05 PM",
        "Mon, 25 Mar 2024 13:05:00 GMT",
        "Mon Mar 25 13:05:00 2024",
        "13:05 25/03/2024",
        "202403251305",
        "20240325130500",
        "20240325T1305",
        "20240325:1305",
        "1711371900",
        "1711371900000",
        "45376.5451389",
    ],
)
def test_a_time_however_it_is_written(stamp):
    assert instants([stamp], tz="UTC", dates=None if "/24 " not in stamp else "mdy") == [1711371900]


def test_a_spreadsheets_day_count_beside_its_fraction_of_a_day():
    content = "Date,Time,t2m\n45376,0.5,1\n45376,0.541666667,2\n"
    assert read(content, tz="UTC").seconds.tolist() == [1711368000, 1711371600]


def test_ten_digits_are_a_date_where_they_can_be():
    assert instants(["2020121600", "2020121601"], tz="UTC") == [1608076800, 1608080400]


def test_midnight_and_noon_in_every_spelling():
    stamps = ["2024-03-24 24:00", "2024-03-25 12:00 AM", "2024-03-25", "2024-03-25 12:00 PM"]
    content = table("time,t2m", stamps, [5] * 4)
    assert read(content, tz="UTC").seconds.tolist() == [1711324800] * 3 + [1711368000]


def test_day_and_month_are_never_guessed():
    content = "time;Temp \n03/09/2022   16:00;21,4\n"
    with pytest.raises(TempcastError, match=r"--dates dmy \(03 September 2022\) or --dates mdy \(09 March 2022\)"):
        read(content, tz="UTC")
    by_option, by_other_row = read(content, tz="UTC", dates="dmy"), read(content + "13/09/2022 16:00;20,0\n", tz="UTC")
    for readings in (by_option, by_other_row):
        assert (readings.seconds[0], readings.columns["t2m"][0]) == (seconds(["2022-09-03 16:00"])[0], 21.4)


def test_a_typed_order_cannot_contradict_the_dates():
    with pytest.raises(TempcastError, match="fit --dates dmy, not mdy"):
        instants(["13/09/2022 16:00"], tz="UTC", dates="mdy")


def test_dates_in_both_orders_are_refused():
    with pytest.raises(TempcastError, match="cannot be read"):
        instants(["13/09/2022 16:00", "14/09/2022 16:00", "09/15/2022 16:00"], tz="UTC")


def test_the_repeated_hour_becomes_two():
    stamps = [f"2021-10-31 0{hour}:00" for hour in (1, 2, 2, 3)]
    expected = seconds(times("2021-10-30 23:00", 4)).tolist()
    assert instants(stamps, tz="Europe/Vienna") == expected
    assert instants(stamps[::-1], tz="Europe/Vienna") == expected[::-1]


def test_the_repeated_hour_is_not_guessed_when_it_comes_once():
    readings = read(table("time,t2m", [f"2021-10-31 0{hour}:00" for hour in (1, 2, 3)], [1, 2, 3]), tz="Europe/Vienna")
    assert readings.columns["t2m"].tolist() == [1, 3]
    assert "fixed offset" in readings.understood.notes[0]


def test_the_skipped_hour_names_its_row_and_a_fixed_offset():
    with pytest.raises(TempcastError, match=r"line 3 has 2025-03-30 02:00.*--tz \+01:00"):
        instants([f"2025-03-30 0{hour}:00" for hour in (1, 2, 3)], tz="Europe/Berlin")


def test_a_stated_offset_beats_the_zones_name_and_the_option():
    content = "latitude,utc_offset_seconds,timezone\n40.7,-14400,America/New_York\n\ntime,t2m\n2024-01-01T00:00,1\n"
    readings = read(content, tz="America/New_York")
    assert readings.seconds.tolist() == seconds(["2024-01-01 04:00"]).tolist()
    assert "not applied" in readings.understood.notes[0]


def test_standard_time_is_not_read_on_a_summer_clock():
    with pytest.raises(TempcastError, match=r"standard time.*--tz -05:00"):
        read("Date/Time (LST),t2m\n2023-07-01 00:00,19\n", tz="America/Toronto")


AUTUMN_AND_SPRING = [
    ("Europe/Berlin", "2023-10-29T01:00Z"),
    ("Europe/Dublin", "2023-10-29T01:00Z"),
    ("America/New_York", "2023-11-05T06:00Z"),
    ("America/Santiago", "2023-04-02T03:00Z"),
    ("Australia/Adelaide", "2023-04-01T16:30Z"),
    ("Europe/Berlin", "2023-03-26T01:00Z"),
    ("Australia/Lord_Howe", "2023-09-30T15:30Z"),
]


@given(st.sampled_from(AUTUMN_AND_SPRING), st.sampled_from([5, 10, 15, 30, 60]), st.integers(0, 59), st.booleans())
def test_any_logger_crosses_any_clock_change(change, step, phase, newest_first):
    zone, moment = change
    start = datetime.fromisoformat(moment) - timedelta(hours=2, minutes=phase)
    moments = [start + timedelta(minutes=step * count) for count in range(300 // step)][:: -1 if newest_first else 1]
    stamps = [f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" for moment in moments]
    assert instants(stamps, tz=zone) == [moment.timestamp() for moment in moments]


@given(
    tenths=st.lists(st.integers(-400, 450), min_size=2, max_size=30),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    unit=st.sampled_from([("°C", 1, 0), ("°F", 1.8, 32), ("K", 1, 273.15)]),
    time_format=st.sampled_from(["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%Y%m%d%H%M"]),
    titles=st.lists(
        st.sampled_from(["", "Orchard; east, row 4", "Exported: 2024-04-01 10:00", "# a note"]), max_size=2
    ),
    order=st.permutations(range(3)),
)
def test_any_way_of_saving_gives_the_same_readings(tenths, separator, comma, unit, time_format, titles, order):
    moments = [datetime(2024, 3, 25, tzinfo=UTC) + timedelta(minutes=50 * count) for count in range(len(tenths))]
    celsius, (symbol, factor, zero) = np.array(tenths) / 10, unit
    numbers = [f"{value:.2f}" for value in celsius * factor + zero]
    if comma:
        numbers = ['"{}"'.format(number.replace(".", ",")) for number in numbers]
    rows = [("Time", f"Temperature ({symbol})", "Battery")]
    rows += [(moment.strftime(time_format), number, "ok") for moment, number in zip(moments, numbers, strict=True)]
    readings = read("\n".join([*titles, *(separator.join(row[at] for at in order) for row in rows)]), tz="UTC")
    assert readings.seconds.tolist() == [moment.timestamp() for moment in moments]
    assert readings.columns["t2m"] == pytest.approx(celsius, abs=0.01)
