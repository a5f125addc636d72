"""A store of format 1 goes on serving and alerting where it left off."""

import io
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.loggers import query

EXPORTS = {
    "history": ("export", "history"),
    "forecasts": ("export", "forecasts"),
    "extremes": ("export", "extremes"),
    "backtests": ("export", "forecasts", "--backtest"),
    "sites": ("sites", "--format", "csv"),
}
NEWEST_AS_RELEASED = """WITH live AS (SELECT * FROM hourly_forecasts WHERE model = 'auto' AND run = 'live')
SELECT valid, t2m, q10, q90 FROM live WHERE issued = (SELECT max(issued) FROM live) ORDER BY lead"""


@pytest.fixture(autouse=True)
def released(shared, tmp_path, travel):
    shutil.unpack_archive(shared / "released" / "format-1.zip", tmp_path)
    travel.move_to(query("SELECT max(made_at) FROM forecasts")[0][0] + 600)


def test_it_gives_the_exports_that_were_made_from_it(cli):
    for name, command in EXPORTS.items():
        then, now = pd.read_csv(f"{name}.csv"), pd.read_csv(io.StringIO(cli(*command).stdout))
        pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, obj=name)


def test_it_serves_the_main_models_newest_forecast(cli):
    before = query(NEWEST_AS_RELEASED)
    cli("export", "forecasts", "--latest"), cli("report")
    assert (
        query(NEWEST_AS_RELEASED) == query("SELECT valid, t2m, q10, q90 FROM served_forecasts ORDER BY lead") == before
    )
    assert len(before) == 48 and "Tonight" in next(Path("store-reports").glob("*.html")).read_text("utf-8")


def test_a_site_keeps_its_usual_horizon_and_its_watched_guidance(cli):
    query("UPDATE forecasts SET hours = 24")
    query("""INSERT INTO memos VALUES (1, 'watched guidance', '{"patterns": ["/wrf/*.csv"]}')""")
    shown = cli("sites", "show").stdout
    assert "Horizon: 24 hours" in shown and "Watched for guidance: /wrf/*.csv" in shown


def test_a_night_that_was_alerted_is_not_warned_of_again(cli, receiver):
    [(end,)] = query(
        """SELECT min("end") FROM extremes JOIN forecasts ON id = forecast_id WHERE kind = 'low' AND run_id = 3"""
    )
    query(f"INSERT INTO memos VALUES (1, 'alerts', '{json.dumps({'0': {f'low {end}': end * 3600}})}')")
    cli("sites", "set", "--frost", "29", "--model", "persistence")
    cli("hourly", "--offline")
    nights = [re.search(r" at \S+ (.*?):", title)[1] for title in receiver.titles() if "Frost risk" in title]
    assert nights and "tonight" not in nights
