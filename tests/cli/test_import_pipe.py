"""Readings that come through a pipe, a row at a time."""

import numpy as np
import pytest

from tempcast.store import history, recent_readings
from tests.tables import table, times, write

HERE = ("--site", "orchard", "--lat", 48.2, "--lon", 16.4)


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to("2027-01-05T02:11Z", tick=False)
    return time_machine


@pytest.fixture
def newest(workspace):
    def newest():
        held = recent_readings.load(workspace.db, workspace.site("orchard"))
        return str(np.datetime64(int(held.instants[-1]), "s")), held["t2m"][-1]

    return newest


def test_one_row_with_its_header_starts_a_site(cli, newest):
    cli("import", "-", *HERE, input="time,t2m\n2027-01-05T02:10Z,-1.5")
    assert newest() == ("2027-01-05T02:10:00", -1.5)


@pytest.mark.parametrize(
    ("earlier", "options", "row"),
    [
        ("time,t2m\n2027-01-05T02:00Z,-1\n", (), "2027-01-05T02:10Z,-1.5"),
        ("time,t2m,sp\n2027-01-05T02:00Z,-1,990\n", (), "2027-01-05T02:10Z,-1.5"),
        ("time,t2m\n2027-01-05T02:00Z,-1\n", (), "1799115000 -1.5"),
        ("time,Temp (°F),rh\n2027-01-05T02:00Z,30,80\n", (), "2027-01-05T02:10Z,29.3"),
        (
            'Title: east\n#,"Time, GMT+01:00",RH (%),T (°F)\n1,2027-01-05 03:00,80,30\n',
            (),
            "2,2027-01-05 03:10,81,29.3",
        ),
        (
            "Zeit;Probe\n05.01.2027 03:00;-1,0\n",
            ("--tz", "+01:00", "--dates", "dmy", "--column", "t2m=Probe"),
            "05.01.2027 03:10;-1,5",
        ),
    ],
)
def test_a_bare_row_is_read_like_the_sites_files(cli, newest, earlier, options, row):
    cli("import", write(earlier), *HERE, *options)
    assert not cli("import", "-", input=f"{row}\n").stderr
    assert newest() == ("2027-01-05T02:10:00", -1.5)


def test_a_bare_row_at_a_new_site_asks_once(cli, newest):
    assert "--unit t2m=degC" in cli("import", "-", *HERE, input="2027-01-05T02:00Z,-1", code=1).stderr
    cli("import", "-", *HERE, "--unit", "t2m=degC", input="2027-01-05T02:00Z,-1")
    cli("import", "-", input="2027-01-05T02:12Z,-1.5")  # the sensor's clock is a minute ahead
    assert newest() == ("2027-01-05T02:12:00", -1.5)


def test_a_bare_row_in_the_other_unit_is_not_taken_for_a_cold_snap(cli):
    cli("import", write("time,Temp (°F)\n2027-01-05T02:00Z,30\n"), *HERE)
    assert "would fit in °C" in cli("import", "-", input="2027-01-05T02:10Z,-1.5", code=1).stderr


@pytest.mark.parametrize(("first", "minutes"), [("00:00", 10), ("00:05", 10), ("00:08", 20), ("00:53", 60)])
def test_row_by_row_gives_the_same_hours_as_one_file(cli, workspace, clock, first, minutes):
    stamps = times(f"2027-01-06 {first}", 14 if minutes < 60 else 3, f"{minutes}min")
    rows = [f"{stamp},{at / 2},{at % 3}" for at, stamp in enumerate(stamps)]
    for stamp, row in zip(stamps, rows, strict=True):
        clock.move_to(stamp, tick=False)
        cli("import", "-", *HERE, input=f"time,t2m,tp\n{row}\n")
    cli("import", write(table("time,t2m,tp", rows)), "--site", "whole", *HERE[2:])
    piped, whole = (history.load(workspace.db, workspace.site(name)) for name in ("orchard", "whole"))
    np.testing.assert_array_equal(piped["t2m"], whole["t2m"])
    np.testing.assert_array_equal(piped["tp"][2:], whole["tp"][2:])  # the first rows cannot show their step
    np.testing.assert_array_equal(piped.late, whole.late)


def test_a_reading_before_the_hour_counts_for_it_in_the_next_run(cli, workspace, stock, clock):
    stock(days=21, end=499754, guided=False)  # until 02:00
    clock.move_to("2027-01-05T02:55Z", tick=False)
    cli("import", "-", input="2027-01-05T02:53Z,-1.5")
    clock.move_to("2027-01-05T03:05Z", tick=False)
    cli("sites", "set", "--model", "persistence")
    cli("daily", "--offline", "--no-pages")
    assert history.load(workspace.db, workspace.site(), 499755)["t2m"].tolist() == [-1.5]
    cli("import", "--undo")
    assert not len(history.load(workspace.db, workspace.site(), 499755))
