"""The frost watch: `hourly` through a night, beside `daily`."""

from pathlib import Path

import filelock
import pandas as pd
import pytest
import time_machine

from tempcast import Tempcast
from tests.faults.frosty import QUICK, Orchard, at, document
from tests.loggers import LATITUDE, LONGITUDE, everything, query

HOURLY = ("hourly", "--offline")


@pytest.fixture
def orchard(cli):
    """Tonight is forecast to stay mild."""
    with time_machine.travel(at("Wed 00:00").timestamp(), tick=False) as clock:
        site = Orchard(cli, clock, [4], start="Wed 22:00")
        cli(*QUICK)
        yield site


def read(orchard, time, t2m):
    orchard.clock.move_to(at(time).timestamp() + 30)
    orchard.cli("import", "-", input=f"time,t2m\n{at(time).isoformat()},{t2m}\n")


def test_a_crossing_between_hours_alarms_in_the_next_run_and_only_once(orchard, cli, receiver):
    told = []
    for time, t2m in (
        ("Wed 22:50", 3.1),
        ("Wed 23:00", 2.0),
        ("Wed 23:10", 0.7),
        ("Wed 23:20", -0.2),
        ("Wed 23:30", -0.6),
    ):
        read(orchard, time, t2m)
        receiver.messages.clear()
        cli(*HOURLY)
        told.append([title for title in receiver.titles() if "measured" in title])
    assert [len(titles) for titles in told] == [0, 0, 0, 1, 0]
    assert told[3][0].startswith("Frost measured at orchard tonight: -0.2 °C at 23:20, low")
    assert document()["reading"]["t2m"] == -0.6 and document()["next_low"]["past_since"] == "2026-03-11T23:20:00Z"


def test_a_frost_that_has_come_and_gone_is_still_told(orchard, cli):
    for time, t2m in (("Wed 23:00", 1.9), ("Wed 23:40", -0.3), ("Thu 00:00", 1.5)):
        read(orchard, time, t2m)
    assert "There was frost earlier: -0.3 °C at 23:40." in cli(*HOURLY).stdout


def test_a_doubted_reading_alarms_as_unconfirmed_and_a_real_crossing_later_alarms_again(orchard, cli, receiver):
    for time, t2m in (("Wed 22:20", -35), ("Wed 22:30", -35), ("Wed 23:00", 3), ("Thu 00:00", 1), ("Thu 01:00", -0.5)):
        read(orchard, time, t2m)
        cli(*HOURLY)
    first, second = (title for title in receiver.titles() if "measured" in title)
    assert "-35.0 °C at 22:20 (unconfirmed)" in first and "-0.5 °C at 01:00," in second


def test_it_runs_the_main_model_alone_and_does_not_wait_for_the_rest_of_daily(orchard):
    read(orchard, "Wed 23:00", 4)
    with filelock.FileLock("store.db.lock"):
        run = Tempcast().hourly(offline=True)
    assert (run.models[0], run.new_forecasts[0], run.trouble[0]) == ("auto", 1, "")


def test_it_leaves_retraining_to_daily(orchard, cli):
    orchard.move_to("Sat 22:00")
    assert "Training" not in cli(*HOURLY).stderr and "Training auto" in cli(*QUICK).stderr


def test_staleness_follows_how_often_the_site_runs(orchard, cli):
    def shelf_life():
        return pd.Timestamp(document()["stale_at"]) - pd.Timestamp(document()["made_at"])

    assert shelf_life() == pd.Timedelta(hours=30)
    for time in ("Wed 23:00", "Thu 00:00", "Thu 01:00"):
        read(orchard, time, orchard.truth[at(time)])
        cli(*HOURLY)
    assert pd.Timedelta(hours=3) <= shelf_life() < pd.Timedelta(hours=3.1)
    for time in ("Thu 02:30", "Thu 04:00", "Thu 05:30"):  # no new reading, but the runs go on
        orchard.clock.move_to(at(time).timestamp())
        cli(*HOURLY), cli("status")
    orchard.clock.move_to(at("Thu 09:10").timestamp())
    cli("status", code=1), cli("export", "forecasts", "--latest", code=1)


def test_with_nothing_new_it_calls_no_service_and_stores_nothing(travel, open_meteo, cli, receiver, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    cli("fetch", "--lat", LATITUDE, "--lon", LONGITUDE, "--from", "2026-02-15")
    cli("hourly")
    before, calls = everything(), len(open_meteo.calls)
    for _ in range(2):
        travel.shift(600)
        cli("hourly", "--quiet")
    assert (everything(), len(open_meteo.calls)) == (before, calls)
    travel.shift(3 * 3600)
    assert "1 new forecast" in cli("hourly").stdout and len(open_meteo.calls) > calls
    assert query("SELECT count(*) FROM versions") == [(1,)]


def test_a_store_that_stays_broken_is_alerted_once_a_day(travel, cli, receiver):
    Path("store.db").write_text("not a database, and long enough to be read as one" * 9)
    for hours in (0, 1, 24):
        travel.shift(hours * 3600)
        cli(*HOURLY, code=1)
    assert receiver.titles() == ["tempcast hourly failed"] * 2
