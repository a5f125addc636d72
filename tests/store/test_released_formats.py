"""Each format_N.zip holds a store of made-up weather and its exports, as the release with that format wrote them."""

import io
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest
import time_machine

EXPORTS = {
    "history": ("export", "history"),
    "forecasts": ("export", "forecasts"),
    "extremes": ("export", "extremes"),
    "backtest": ("export", "forecasts", "--backtest"),
    "sites": ("sites", "--format", "csv"),
}


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parent.glob("format_*.zip")), ids=lambda path: path.stem)
def released(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    with time_machine.travel(datetime(2024, 1, 18, 6, 40, tzinfo=UTC), tick=False):
        yield


@pytest.mark.parametrize("table", EXPORTS)
def test_a_released_store_gives_back_all_that_it_held(cli, table):
    then, now = pd.read_csv(f"{table}.csv"), pd.read_csv(io.StringIO(cli(*EXPORTS[table]).stdout))
    pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then)


def test_what_a_released_store_never_held_is_blank(cli, workspace):
    exported = pd.read_csv(io.StringIO(cli("export", "forecasts").stdout))
    for table in (exported, pd.read_sql("SELECT * FROM served_forecasts", workspace.db)):
        assert len(table) and table[["d2m", "wet_bulb", "chance_below"]].isna().all(axis=None)
    assert "Run `tempcast daily`" in cli("export", "scenarios", code=1).stderr


def test_a_released_store_carries_on_its_live_record(cli):
    cli("daily", "--offline")
    forecasts = pd.read_csv(io.StringIO(cli("export", "forecasts", "--model", "nwp").stdout))
    assert forecasts["issued"].unique().tolist() == ["2024-01-17T06:00:00Z", "2024-01-18T06:00:00Z"]
    assert "nwp" in cli("verify").stdout
