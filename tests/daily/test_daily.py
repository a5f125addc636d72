"""The daily run at sites with their own thermometer."""

import io
import json
import re
import subprocess
from datetime import timedelta
from pathlib import Path

import filelock
import pandas as pd
import pytest

from tempcast import Tempcast
from tempcast.jobs.scheduled import lock
from tests.data import hour
from tests.loggers import NOW, add_site, everything, log, program, query, stored_forecasts

pytestmark = pytest.mark.usefixtures("orchard")

QUICK = ("daily", "--offline", "--no-pages")


def issued():
    return [row[:2] for row in stored_forecasts()]


def days_later(now, shared, days, path="logger.csv"):
    now.shift(timedelta(days))
    return log(shared, path, end=NOW + timedelta(days), days=days)


def guidance_file(path="guidance.csv"):
    valid = pd.date_range(NOW.floor("h") - timedelta(20), NOW + timedelta(4), freq="h")
    known = pd.DatetimeIndex([min(time - timedelta(3), NOW.floor("h")) for time in valid])
    pd.DataFrame({"known_at": known, "valid": valid, "model": "gfs", "t2m": valid.hour / 4 - 5}).to_csv(
        path, index=False
    )
    return path


def test_a_first_run_trains_forecasts_and_writes_its_files(cli):
    cli("train", "--model", "local")
    printed = cli("daily", "--offline").stdout

    assert issued() == [("orchard", model) for model in ("auto", "climatology", "local", "persistence")]
    assert sorted(everything()[1]) == ["index.html", "orchard.html", "orchard.json"]
    assert printed.startswith("orchard (auto)\n") and "Tonight's low" in printed and "4 new forecasts" in printed
    assert "nwp" not in printed and len(printed.splitlines()) < 16


def test_the_json_holds_the_stored_forecast_in_celsius_whatever_the_unit(cli):
    assert "°F" in cli(*QUICK, "--degrees", "F").stdout
    document = json.loads(Path("store-reports/orchard.json").read_text())
    hourly = pd.read_csv(io.StringIO(cli("export", "forecasts", "--model", "auto").stdout))
    lows = pd.read_csv(io.StringIO(cli("export", "extremes", "--model", "auto").stdout)).query("kind == 'low'")

    assert (document["made_at"], document["stale_at"]) == ("2026-01-20T18:20:00Z", "2026-01-22T00:20:00Z")
    pd.testing.assert_frame_equal(
        pd.DataFrame(document["hourly"]).astype({"d2m": float, "wet_bulb": float}), hourly[list(document["hourly"][0])]
    )
    assert document["next_low"]["start"] == lows.start.iloc[0] == "2026-01-21T01:00:00Z"
    assert document["next_low"]["t2m"] == pytest.approx(lows.t2m.iloc[0], abs=0.01)


def test_a_rerun_with_nothing_new_changes_nothing_even_hours_later_or_after_an_update(cli, shared, now):
    cli("import", guidance_file(), "--guidance")
    cli("train", "--until", "2026-01-12")
    assert "Updated: auto." in cli("daily", "--offline").stdout
    before = everything()
    assert ("orchard", "nwp") in issued()

    for hours in (0, 2):
        now.shift(timedelta(hours=hours))
        assert "0 new forecasts" in cli("daily", "--offline").stdout
        assert everything() == before


@pytest.mark.parametrize(
    "change",
    [("sites", "set", "--frost", "-3"), ("train", "--force"), ("import", "corrected.csv")],
    ids=["threshold", "model", "readings"],
)
def test_anything_new_brings_a_revision(cli, shared, change):
    cli("sites", "set", "--model", "auto")
    cli(*QUICK)
    log(shared, "corrected.csv", days=1, warmer=1)
    cli(*change)
    cli(*QUICK)
    assert issued() == [("orchard", "auto")] * 2


def test_a_stale_thermometer_is_a_skip_with_guidance_and_a_failure_without(cli, shared, now):
    add_site(cli, shared, "unguided")
    cli("import", guidance_file(), "--guidance", "--site", "orchard")
    now.shift(timedelta(hours=30))

    alone = cli(*QUICK, "--site", "orchard")
    assert "Skipped for want of a recent reading: persistence, climatology." in alone.stdout
    both = cli(*QUICK, code=1)
    assert "unguided, forecast: The last reading of unguided" in both.stderr
    assert issued() == [("orchard", "auto"), ("orchard", "nwp")]


def test_a_failing_site_or_model_stops_no_other(cli, shared):
    add_site(cli, shared, "new", days=2)
    query("""UPDATE sites SET models = '["gone", "guided", "persistence"]' WHERE name = 'orchard'""")

    run = Tempcast().daily(offline=True, pages=False)

    assert [re.findall(r"^(\w+):", trouble, re.MULTILINE) for trouble in run.trouble] == [["auto"], ["gone", "guided"]]
    assert run[["site", "models", "new_forecasts"]].to_numpy().tolist() == [
        ["new", "", 0],
        ["orchard", "persistence", 1],
    ]


def test_quiet_prints_only_trouble(cli, now):
    assert cli(*QUICK, "--quiet").output == ""
    now.shift(timedelta(2))
    late = cli(*QUICK, "--quiet", code=1)
    assert late.stdout == "" and "48 hours ago" in late.stderr


def test_watched_files_are_imported_once_and_a_bad_one_blocks_no_other(cli, shared, now):
    Path("inbox").mkdir()
    cli("sites", "watch", "inbox")
    cli("sites", "watch", guidance_file(), "--guidance")
    Path("inbox/notes.csv").write_text("nothing to see\n")
    days_later(now, shared, 1, "inbox/logger.csv")

    assert "notes.csv" in cli(*QUICK, code=1).stderr
    assert query("SELECT max(time) FROM hourly_history") == [("2026-01-21T18:00:00Z",)]
    assert ("orchard", "nwp") in issued()

    Path("inbox/notes.csv").unlink()
    cli("import", log(shared, "corrected.csv", end=NOW + timedelta(1), days=1, warmer=1))
    corrected = query("SELECT * FROM history")
    cli(*QUICK)
    assert query("SELECT * FROM history") == corrected


def test_models_are_updated_when_the_record_has_grown_and_only_once_the_forecast_is_out(cli, shared, now):
    cli("sites", "set", "--model", "persistence")
    cli("sites", "watch", "logger.csv")
    assert "no file matches" in cli(*QUICK).stderr
    for days, versions in ((1, 1), (4, 2), (5, 2)):
        now.move_to(NOW.timestamp())
        days_later(now, shared, days)
        cli(*QUICK)
        assert query("SELECT count(*) FROM versions") == [(versions,)]
    assert query("SELECT version_id FROM forecasts") == [(1,), (1,), (1,), (2,)]


def test_a_rejected_update_is_reported_and_not_tried_again(cli):
    cli("sites", "set", "--model", "auto")
    cli("train", "--until", "2026-01-12")
    query("UPDATE versions SET rmse = 0.01, first = 0")  # a far better score, on a long history

    assert "stays in use" in cli(*QUICK, "--quiet").stderr
    assert cli(*QUICK, "--quiet").output == ""
    assert query("SELECT role FROM versions") == [("live",), ("rejected",)]


def test_one_site_leaves_the_others_and_their_index_alone(cli, shared):
    add_site(cli, shared, "index")
    cli("daily", "--offline")
    index = Path("store-reports/index.html").read_text()
    cli("daily", "--offline", "--site", "orchard")
    assert Path("store-reports/index.html").read_text() == index and "index~site.html" in index


def test_listed_sites_get_their_first_download(cli, open_meteo, monkeypatch):
    monkeypatch.setattr("tempcast.sources.spans.DEFAULT_START", hour("2025-12-15T00:00Z"))
    Path("list.csv").write_text("name,lat,lon\nfield,48,11\n")
    cli("sites", "add", "list.csv")
    cli("daily", "--no-pages", "--site", "field")
    assert ("field", "auto") in issued()
    assert query("SELECT source FROM sites WHERE name = 'field'") == [("open-meteo",)]


def test_a_service_that_is_down_fails_the_run_but_not_the_forecast(cli, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert "orchard, fetch" in cli("daily", "--no-pages", code=1).stderr
    assert ("orchard", "auto") in issued()


def test_of_many_sites_the_summary_shows_only_those_at_risk(cli, shared):
    for number in range(11):
        add_site(cli, shared, f"site{number}", days=12)
    query("""UPDATE sites SET models = '["persistence"]', thresholds = '{"frost": -60}'""")
    cli("sites", "set", "site7", "--frost", "25")
    printed = cli(*QUICK).stdout
    assert printed.startswith("site7 (persistence)") and "orchard" not in printed
    assert "12 of 12 sites forecast, 1 at risk" in printed


def test_overlapping_runs_do_the_work_once(receiver):
    runs = [subprocess.Popen(program("daily", "--offline", "--quiet")) for _ in range(3)]
    assert [each.wait(200) for each in runs] == [0, 0, 0]
    assert len(issued()) == len(query("SELECT * FROM versions")) == 3
    assert len(set(receiver.titles())) == len(receiver.titles()) == 2


def test_the_wait_for_another_run_ends(cli, monkeypatch):
    monkeypatch.setattr(lock, "LONGEST_WAIT", 0.1)
    with filelock.FileLock("store.db.lock"):
        assert "Another `tempcast daily` is still working" in cli(*QUICK, code=1).stderr
    assert not issued()


def test_it_runs_with_no_environment_no_terminal_and_only_ascii(cli, tmp_path):
    cli("sites", "rename", "Müller")
    cli("sites", "set", "--model", "persistence")
    (tmp_path / "empty.toml").touch()
    command = program("daily", "--offline", "--db", tmp_path / "store.db", "--config", tmp_path / "empty.toml")
    bare = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, env=bare, cwd="/", stdin=subprocess.DEVNULL, capture_output=True)

    assert done.returncode == 0, done.stderr
    assert done.stdout.isascii() and b"\x1b" not in done.stdout + done.stderr and b"(0 C or below)" in done.stdout
    assert json.loads(Path("store-reports/Müller.json").read_bytes())["site"] == "Müller"
