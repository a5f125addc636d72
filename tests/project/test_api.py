import io

import pandas as pd
import pytest

from tempcast import Tempcast, TempcastError
from tempcast.core import clock
from tempcast.testing.weather import made_up_record, write_tables


@pytest.fixture
def store(travel, tmp_path):
    history, guidance = write_tables(made_up_record(24, start=clock.current_hour() - 21 * 24), tmp_path)
    store = Tempcast()
    assert store.import_files(history, "here", lat=50, lon=0).added[0] > 490
    store.import_files([guidance], guidance=True)
    return store


def test_a_forecast_is_the_commands_with_real_times(store, cli):
    printed = pd.read_csv(io.StringIO(cli("forecast", "--offline", "--format", "csv").stdout), parse_dates=["valid"])
    returned = store.forecast(offline=True)
    assert list(returned.t2m) == list(printed.t2m)
    assert list(returned.valid) == list(printed.valid)
    assert list(store.degree_days(offline=True).date) == ["2026-03-11"]
    assert list(store.peaks(offline=True).kind) == ["high", "low", "high"]


def test_a_row_is_imported_and_undone(store):
    assert store.import_files(b"2025-12-01T06:00Z,3.5").added[0] == 1
    assert store.undo_import().removed[0] == 1


def test_the_days_work(store, travel, tmp_path):
    assert list(store.train(["local", "nwp"], hours=72).hours) == [72, 72]
    assert store.backtest("nwp", start=pd.Timestamp("2026-03-01", tz="UTC"), every=24).forecasts[0] == 10
    assert len(store.export("forecasts", backtest=True)) == 480
    assert set(store.verify(backtest=True).model) == {"nwp"}
    assert store.daily(offline=True).trouble[0] == ""
    assert set(store.models("here").model) == {"auto", "local", "nwp", "persistence", "climatology"}
    assert "here" in store.report(tmp_path / "page.html").read_text("utf-8")
    assert list(store.status().site) == ["here"]
    assert store.schedule("05:30").startswith("30 5 * * * ")


def test_managing_sites(store, tmp_path):
    (tmp_path / "sites.csv").write_text("name,lat,lon\nhill,47,8\n")
    assert len(store.add_sites(tmp_path / "sites.csv")) == 1
    store.rename_site("here", "there")
    store.set_site("there", frost="23F", models="local")
    store.exclude("2026-03-01", "2026-03-01T23:00", "there")
    store.watch(tmp_path / "*.csv", "there")
    store.remove_site("hill")
    assert store.export("history", start="2026-03-01T02:00", end="2026-03-01T20:00").t2m.isna().all()
    assert store.sites().frost.tolist() == [-5]


def test_failures_are_raised(store):
    with pytest.raises(TempcastError, match="1 to 168"):
        store.forecast(hours=0)
    with pytest.raises(TempcastError, match="colour"):
        Tempcast(colour="red")
