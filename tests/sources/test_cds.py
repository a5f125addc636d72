"""The real cdsapi client against a stand-in. Its temperature in °C is the hour of day."""

import json
import logging
import os
import subprocess
import sys
import traceback
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import time_machine

from tempcast.archive.workspace import open_workspace
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.site import Site
from tempcast.plugin.source import Request
from tempcast.settings import load_settings
from tempcast.sources.grid.cells import Point
from tempcast.sources.history.cds import Cds, orders, service, source
from tests.data import hour
from tests.standins import cds as standin
from tests.standins import fixtures

open_meteo = fixtures.open_meteo


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2024, 6, 10, 9, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def store(monkeypatch):
    with standin.serving() as served:
        monkeypatch.setenv("TEMPCAST_CDS_URL", served.url)
        monkeypatch.setenv("CDSAPI_KEY", standin.KEY)
        monkeypatch.setattr(service, "PAUSE", 0.001)
        yield served


class Host:
    """Keeps what arrives, and hands the memo back."""

    def __init__(self):
        self.memo, self.rows, self.provisional, self.origin = {}, {}, {}, None

    def fetch(self, start=None, end=None, patience=60, **options):
        site, period = Site("farm", 44.02, 20.01), [time and hour(time) for time in (start, end)]
        for chunk in Cds().fetch(Request(site, load_settings(), *period, options, self.memo, patience)):
            self.memo = self.memo | json.loads(json.dumps(chunk.memo))
            self.origin = chunk.origin or self.origin
            for at in chunk.history.observed:
                self.rows[at] = chunk.history.values[at - chunk.history.start]
                self.provisional[at] = chunk.history.provisional[at - chunk.history.start]

    def at(self, time):
        return pytest.approx(self.rows[hour(time)].tolist(), abs=1e-3, nan_ok=True)


@pytest.fixture
def host():
    return Host()


def dates(store):
    return [inputs["date"][0] for _, inputs in store.orders]


def test_first_fetch_is_one_job_from_2017(store, host):
    store.looks = 3
    host.fetch()
    assert dates(store) == ["2017-01-01/2024-06-05"]
    assert len(host.rows) == hour("2024-06-06") - hour("2017-01-01")
    assert host.at("2020-02-29 15:00") == [15, -3.15, 1000, 1, -2, 0.5]
    assert [host.provisional[hour(day)] for day in ("2024-02-01", "2024-04-01")] == [False, True]
    assert (host.origin.description, host.origin.distance_km) == ("ERA5-Land at 44N 20E", 2.4)


def test_later_fetches_ask_only_for_what_can_be_new(store, host, clock):
    host.fetch("2024-05-01")
    store.calls.clear()
    host.fetch()
    assert store.calls == []
    clock.shift(timedelta(days=2))
    store.newest = "2024-06-07 23:00"
    host.fetch()
    assert dates(store)[1:] == ["2024-06-06/2024-06-07"]


@pytest.mark.parametrize("newest", ["2024-06-05 23:00", "2024-06-06 11:00"])
def test_days_that_are_late_are_asked_for_again_after_a_while(store, host, clock, newest):
    host.fetch("2024-06-01")
    clock.shift(timedelta(days=2))
    store.newest = newest
    host.fetch()
    store.calls.clear()
    host.fetch()
    assert (max(host.rows), store.calls) == (hour(newest), [])
    clock.shift(timedelta(hours=7))
    store.newest = "2024-06-07 23:00"
    host.fetch()
    assert len(host.rows) == 7 * 24


def test_provisional_months_are_fetched_again_monthly(store, host, clock):
    host.fetch("2024-01-01")
    clock.shift(timedelta(days=31))
    store.newest, store.warming = "2024-07-06 23:00", 1
    host.fetch()
    assert dates(store)[1:] == ["2024-03-02/2024-07-06"]
    assert [host.rows[hour(day)][0] for day in ("2024-02-20", "2024-03-20")] == pytest.approx([0, 1])
    assert not host.provisional[hour("2024-03-20")]


def test_gridded_months_resume_and_their_rain_joins_up(store, host):
    store.accepts = 1
    with pytest.raises(TempcastError, match=r"busy or down .*wait 60 seconds"):
        host.fetch("2024-03-31", "2024-04-01 23:00", dataset="gridded")
    assert len(host.rows) == 24
    assert sum(method == "POST" for method, _ in store.calls) == 1 + 3
    store.accepts = 9
    host.fetch(end="2024-04-01 23:00")
    assert [(name, inputs["month"], inputs["day"]) for name, inputs in store.orders] == [
        (standin.GRIDDED, "03", ["31"]),
        (standin.GRIDDED, "04", ["01"]),
    ]
    assert [row[-1] for row in host.rows.values()] == pytest.approx([np.nan] + [0.5] * 47, abs=1e-3, nan_ok=True)
    assert list(host.provisional.values()) == [False] * 24 + [True] * 24


def test_polling_ends_and_the_next_fetch_collects_the_same_job(store, host, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_WAIT", 1)
    store.looks = 10**9
    with pytest.raises(TempcastError, match="next fetch collects it"):
        host.fetch("2024-06-01")
    host.fetch(patience=0)  # a forecast is waiting, so a queued job is no failure
    store.jobs["job-1"]["looks"] = 0
    host.fetch()
    assert (len(store.orders), len(host.rows)) == (1, 5 * 24)


def test_expired_job_is_ordered_again(store, host):
    store.looks = 1
    host.fetch("2024-06-01", patience=0)
    store.jobs.clear()
    host.fetch()
    assert (len(store.orders), len(host.rows)) == (2, 5 * 24)


@pytest.mark.parametrize(
    ("fault", "value", "reason"), [("failure", "MARS is down", "MARS is down"), ("spoil", True, "damaged")]
)
def test_bad_job_is_explained_and_not_collected_again(store, host, fault, value, reason):
    setattr(store, fault, value)
    with pytest.raises(TempcastError, match=reason):
        host.fetch("2024-06-01")
    setattr(store, fault, None)
    host.fetch()
    assert len(host.rows) == 5 * 24


@pytest.mark.parametrize("dataset", ["timeseries", "gridded"])
def test_site_on_the_coast_gets_the_nearest_land_cell(store, host, dataset):
    store.coast = 20.2
    host.fetch("2024-06-05", dataset=dataset)
    assert (len(host.rows), host.origin.description, host.origin.distance_km) == (24, "ERA5-Land at 44N 20.2E", 15.4)


@pytest.mark.parametrize("dataset", ["timeseries", "gridded"])
def test_site_at_sea_is_refused(store, host, dataset):
    store.coast = 25
    with pytest.raises(TempcastError, match="empty over the sea"):
        host.fetch("2024-06-05", dataset=dataset)


def test_first_fetch_of_days_not_yet_there_is_no_success(store, host):
    store.newest = "2024-06-01"
    with pytest.raises(TempcastError, match="earlier --from"):
        host.fetch("2024-06-04")


def test_unaccepted_licence_is_explained(store, host):
    store.licensed = False
    with pytest.raises(TempcastError, match=r"licence is not accepted.*visit http.*Download tab"):
        host.fetch()


def test_key_may_come_from_the_file_without_a_url(store, host, monkeypatch):
    monkeypatch.delenv("CDSAPI_KEY")
    with pytest.raises(TempcastError, match=r"No key .* ~/\.cdsapirc"):
        host.fetch("2024-06-05")
    Path(os.environ["CDSAPI_RC"]).write_text(f"key: {standin.KEY}\n")
    host.fetch("2024-06-05")
    assert len(host.rows) == 24


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("wrong-s3cret", "rejected the key"),
        ("1234:s3cret", "retired form"),
        ("a\ns3cret", "holds spaces"),
        ("", "empty"),
    ],
)
def test_bad_key_is_explained_and_never_shown(store, host, monkeypatch, caplog, capfd, key, reason):
    monkeypatch.setenv("CDSAPI_KEY", key)
    caplog.set_level(logging.DEBUG)
    with pytest.raises(TempcastError, match=reason) as raised:
        host.fetch()
    assert "s3cret" not in "".join([*traceback.format_exception(raised.value), caplog.text, *capfd.readouterr()])


def test_outage_ends_with_one_message(store, host, monkeypatch, dead_url, recwarn):
    monkeypatch.setenv("TEMPCAST_CDS_URL", dead_url)
    with pytest.raises(TempcastError, match="Cannot reach"):
        host.fetch()
    assert not recwarn


def test_unknown_dataset_is_wrong_usage(host):
    with pytest.raises(UsageError, match="timeseries or gridded"):
        host.fetch(dataset="era6")


def test_months_split_at_midnight_on_the_first():
    span = hour("2023-12-31 22:00"), hour("2024-03-01 00:00")
    assert [end - start + 1 for start, end in orders.by_month(span)] == [2, 31 * 24, 29 * 24, 1]


def test_box_stays_on_the_globe():
    assert orders.land_mask(Point(90, 180)).inputs["area"] == [90, 177, 89.7, 180]


def test_fetch_command_stores_the_record_and_not_the_key(store, open_meteo, cli, tmp_path):
    place = ("--site", "farm", "--lat", 44.02, "--lon", 20.01)
    first = cli("fetch", "--source", "cds", *place, "--from", "2024-06-01T00:00Z", "--debug")
    cli("fetch")
    with open_workspace(load_settings()) as workspace:
        site = workspace.site("farm")
        record = workspace.record(site)
    assert record.history["t2m"].tolist() == pytest.approx(list(range(24)) * 5)
    assert (site.source, record.prompt.end, len(store.orders)) == ("cds", hour("2024-06-10 09:00"), 1)
    assert "Copernicus Climate Change Service" in first.stderr
    assert standin.KEY not in first.output
    assert not any(standin.KEY.encode() in path.read_bytes() for path in tmp_path.glob("store.db*"))


def test_fetch_command_collects_the_first_job_of_a_site_that_is_not_stored_yet(store, open_meteo, cli, monkeypatch):
    command = ("fetch", "--cds-dataset", "gridded", "--lat", 44, "--lon", 20, "--from", "2024-06-05T00:00Z")
    monkeypatch.setattr(source, "LONGEST_WAIT", 0)
    store.looks = 1
    assert "still working" in cli(*command, code=1).stderr
    cli(*command)
    assert [name for name, _ in store.orders] == [standin.GRIDDED]


def test_rejected_key_is_not_in_a_debug_traceback(store, monkeypatch):
    monkeypatch.setenv("CDSAPI_KEY", "wrong-s3cret")
    command = [sys.executable, "-m", "tempcast", "fetch", "--source", "cds", "--lat", "44", "--lon", "20", "--debug"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "rejected the key" in result.stderr
    assert "s3cret" not in result.stdout + result.stderr
