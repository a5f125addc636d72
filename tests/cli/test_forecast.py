import io
import re

import numpy as np
import pandas as pd
import pytest

from tempcast.core import clock
from tempcast.core.clock import iso
from tempcast.testing.weather import START

QUANTILES = ["q5", "q10", "q20", "q30", "q40", "q50", "q60", "q70", "q80", "q90", "q95"]


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def forecast(cli, *options):
    return table(cli("forecast", "--offline", "--format", "csv", *options))


def test_the_csv_has_the_agreed_columns_and_ordered_quantiles(cli, stock):
    stock(days=20)
    rows = forecast(cli, "--at", "2024-01-16T06:00Z", "--hours", 24)
    assert list(rows)[:19] == ["site", "model", "issued", "lead", "valid", "t2m", *QUANTILES, "made_at", "status"]
    assert list(rows.lead) == list(range(1, 25))
    assert (rows.issued[0], rows.valid[23]) == ("2024-01-16T06:00:00Z", "2024-01-17T06:00:00Z")
    assert set(rows.status) == {"hindcast"}
    assert (np.diff(rows[QUANTILES]) >= 0).all()


def test_persistence_repeats_the_last_day(cli, stock):
    last_day = pd.Series(stock(days=20).history["t2m"]).ffill()[-24:]
    assert forecast(cli, "--model", "persistence", "--at", "last").t2m.to_numpy() == pytest.approx(np.tile(last_day, 2))


def test_asking_again_returns_the_stored_forecast_and_new_data_appends_a_revision(cli, stock, travel, workspace):
    now = clock.current_hour()
    stock(days=20, end=now, guided=False)
    first = forecast(cli)
    travel.shift(600)
    assert forecast(cli).equals(first)
    (path := workspace.settings.db.with_name("fix.csv")).write_text(f"time,t2m\n{iso(now)},{first.t2m[0] + 3}\n")
    cli("import", path)
    revised = forecast(cli)
    assert revised.t2m[0] > first.t2m[0] + 1
    assert table(cli("export", "forecasts")).equals(revised)
    assert workspace.db.execute("SELECT count(*) FROM forecasts").fetchone() == (2,)


def test_without_guidance_a_forecast_starts_at_the_last_reading_and_shows_only_hours_to_come(cli, stock, travel):
    stock(days=20, end=clock.current_hour() - 5, guided=False)
    rows = forecast(cli)
    assert (rows.issued[0], rows.lead[0], rows.valid[0]) == ("2026-03-10T01:00:00Z", 6, "2026-03-10T07:00:00Z")
    travel.shift(20 * 3600)
    assert "--at last" in cli("forecast", "--offline", code=1).stderr


def test_with_guidance_a_forecast_starts_now_however_old_the_last_reading(cli, stock, travel):
    stock(days=40, end=clock.current_hour() + 72, readings_until=clock.current_hour() - 168)
    rows = forecast(cli)
    assert (rows.issued[0], rows.status[0]) == ("2026-03-10T06:00:00Z", "fallback")
    assert "no reading for 168 hours" in cli("forecast", "--offline").stdout
    assert "uses no guidance" in cli("forecast", "--offline", "--model", "local", code=1).stderr


def test_a_sensor_that_died_months_ago_still_gets_a_guided_forecast(cli, stock, travel):
    stock(days=160, end=clock.current_hour() + 72, readings_until=clock.current_hour() - 135 * 24)
    corrected, raw = forecast(cli).t2m, forecast(cli, "--model", "nwp").t2m
    assert (corrected - raw).mean() == pytest.approx(-0.5, abs=0.6)  # the made-up models' mean bias is 0.5
    assert (corrected - raw).abs().max() < 2


def test_a_failed_refresh_is_reported_and_the_stored_data_used(cli, stock, travel):
    stock(days=20, end=clock.current_hour(), guided=False)
    result = cli("forecast")
    assert "Going on with the stored data" in result.stderr
    assert "Tonight's low" in result.stdout


def test_an_evening_forecast_leads_with_the_rest_of_tonight_but_stores_only_whole_nights(cli, stock, travel):
    travel.shift(15 * 3600)
    stock(days=30, end=clock.current_hour() + 72)
    first_line = cli("forecast", "--offline").stdout.splitlines()[1]
    assert re.match(r"Tonight's low: .* Chance of frost \(0 °C or below\)", first_line)
    extremes = table(cli("export", "extremes"))
    assert list(zip(extremes.kind, extremes.start, extremes.end, strict=True)) == [
        ("high", "2026-03-11T07:00:00Z", "2026-03-11T19:00:00Z"),
        ("low", "2026-03-11T19:00:00Z", "2026-03-12T08:00:00Z"),
        ("high", "2026-03-12T07:00:00Z", "2026-03-12T19:00:00Z"),
    ]


def test_below_tries_another_threshold_in_the_readers_unit_without_storing_it(cli, stock):
    stock(days=20)
    shown = cli("forecast", "--at", "2024-01-16T12:00Z", "--below", "68", "--degrees", "F").stdout
    assert "Chance of frost (68 °F or below): >99%" in shown
    assert "°C" not in shown
    assert set(table(cli("export", "extremes")).query("kind == 'low'").threshold) == {0}


def test_a_history_only_model_says_so_where_there_is_guidance(cli, stock):
    stock(days=20)
    assert "uses history alone" in cli("forecast", "--model", "local", "--at", "2024-01-16").stdout


def test_every_horizon_comes_from_the_same_version(cli, stock, travel):
    stock(days=40, end=clock.current_hour(), guided=False)
    assert len(forecast(cli)) == 48
    longer = forecast(cli, "--hours", 168)
    assert (len(longer), longer.version[0], forecast(cli, "--hours", 6).version[0]) == (168, 1, 1)


def test_hindcasts_stay_out_of_the_live_record(cli, stock):
    stock(days=20)
    cli("forecast", "--at", "2024-01-16")
    assert table(cli("verify", "--format", "csv")).empty
    assert table(cli("export", "forecasts", "--latest", code=1)).empty
    assert table(cli("models", "--site", "made-up", "--format", "csv")).empty


def test_a_lost_variable_is_reported_and_missing_hours_give_no_nan(cli, stock, workspace):
    stock(days=30, guided=False)
    workspace.db.execute("UPDATE history SET sp = NULL WHERE hour > ?", [START + 25 * 24])
    workspace.db.execute("DELETE FROM history WHERE hour > ? AND hour % 24 BETWEEN 3 AND 15", [START + 25 * 24])
    assert "no pressure" in cli("forecast", "--at", "last").stdout
    assert forecast(cli, "--at", "2024-01-29T14:00Z")[["t2m", *QUANTILES]].notna().all(axis=None)


def test_a_logger_that_never_read_at_night_forecasts_no_lows(cli, stock, workspace):
    stock(days=40, guided=False)
    workspace.db.execute("DELETE FROM history WHERE hour % 24 NOT BETWEEN 6 AND 17")
    assert "no readings at all for 12 hours of the day" in cli("forecast", "--at", "last", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["forecast", "--model", "oracle"], 2, "Choose from: auto, bilstm,"),
        (["forecast", "--hours", "169"], 2, "168"),
        (["forecast", "--at", "2199-01-01"], 2, "in the future"),
        (["forecast", "--at", "2023-01-01"], 1, "inside the history"),
        (["forecast", "--at", "2024-01-05"], 1, "needs 10 days of history to learn 48-hour forecasts"),
        (["forecast", "--at", "last", "--model", "guided"], 1, "needs guidance"),
        (["forecast", "--at", "last", "--below", "cold"], 2, "not an air temperature"),
        (["forecast", "--site", "elsewhere"], 1, "holds: made-up"),
        (["train", "--set", "depth=3"], 2, "Its options are: members"),
        (["train", "--set", "members"], 2, "KEY=VALUE"),
        (["train", "--set", "members=auto"], 2, "cannot be a member"),
        (["export", "history", "--out", "store.db"], 2, "the store itself"),
        (["export", "forecasts", "--model", "dual"], 1, "Nothing is stored for dual"),
    ],
)
def test_bad_input_names_its_cause(cli, stock, arguments, code, message):
    stock(days=20, guided=False)
    assert message in cli(*arguments, code=code).stderr


def test_an_ascii_pipe_gets_a_plain_forecast(process, stock, tmp_path):
    stock(days=20, guided=False)
    shown = process("--db", tmp_path / "store.db", "forecast", "--at", "last", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "Chance of frost (0 C or below)" in shown
    assert not {"?", "\x1b"} & set(shown)
