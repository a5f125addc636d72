import json
from pathlib import Path

import pytest
import time_machine

from tempcast.core.site import Thresholds
from tests.loggers import NOW, add_site, everything, query

HOSTILE = ["<script>alert(1)</script>", "=1+1", "../x", "'; drop table sites; --", "a%b\n* * * * * true"]


@pytest.fixture(autouse=True)
def orchard(cli, shared):
    with time_machine.travel(NOW.timestamp(), tick=False):
        add_site(cli, shared, days=12)
        yield


def blank_hours(cli):
    return [
        row["time"] for row in json.loads(cli("export", "history", "--format", "json").stdout) if row["t2m"] is None
    ]


def test_thresholds_are_typed_and_shown_in_the_readers_unit_and_kept_in_celsius(cli, workspace):
    typed = ["--frost", "23", "--heat", "35C", "--alert-chance", "15%", "--growing-base", "41", "--tz", "europe/berlin"]
    shown = cli("sites", "--degrees", "F", "set", *typed, "--model", "LOCAL", "--model", "auto").stdout

    site = workspace.site()
    assert site.thresholds == Thresholds(frost=-5, heat=35, alert_chance=0.15, growing_base=5)
    assert (site.zone, site.models) == ("Europe/Berlin", ("local", "auto"))
    assert "15% chance of frost (23.0 °F or below) or heat (95.0 °F or above)" in shown
    assert "95.0" in cli("sites", "--degrees", "F").stdout
    assert json.loads(cli("sites", "--degrees", "F", "--format", "json").stdout)[0]["heat"] == 35
    assert "auto, persistence, climatology (the default)" in cli("sites", "set", "orchard", "--model", "default").stdout


@pytest.mark.parametrize(
    "typed",
    [
        [],
        ["--frost", "32"],
        ["--heat", "hot"],
        ["--zone", "Mars"],
        *(["--alert-chance", each] for each in ("0", "1", "120")),
    ],
)
def test_a_wrong_setting_changes_nothing(cli, typed):
    before = everything()
    cli("sites", "set", *(["--growing-base", "5"] if typed else []), *typed, code=2)
    assert everything() == before


def test_renaming_keeps_the_record_and_withdraws_the_old_files(cli, shared):
    cli("daily", "--offline")
    add_site(cli, shared, "other", days=12)
    assert "already a site named other" in cli("sites", "rename", "orchard", "OTHER", code=1).stderr
    assert len(everything()[1]) == 3

    cli("sites", "rename", "--site", "orchard", "north field")

    assert not everything()[1]
    assert "0 new forecasts" in cli("daily", "--offline", "--site", "north field").stdout
    assert sorted(everything()[1]) == ["index.html", "north field.html", "north field.json"]


@pytest.mark.parametrize("answer", ["", "\n", "n\n"])
def test_removing_needs_a_yes(cli, answer):
    assert "was not removed" in cli("sites", "remove", "orchard", input=answer, code=1).stderr
    assert query("SELECT count(*) FROM history") == [(12 * 24,)]


@pytest.mark.parametrize("consent", [{"input": "y\n"}, {}])
def test_removing_leaves_nothing_of_the_site_and_all_of_the_others(cli, shared, consent):
    before, _ = everything()
    add_site(cli, shared, "doomed", days=12)
    cli("daily", "--offline", "--site", "doomed")

    cli("sites", "remove", "doomed", *["--yes"] * (not consent), **consent)

    after, files = everything()
    assert after | {"sqlite_sequence": []} == before | {"sqlite_sequence": []} and not files


def test_an_excluded_period_is_blank_until_it_is_undone(cli):
    shown = cli("sites", "exclude", "--from", "2026-01-12", "--to", "2026-01-13").stdout
    assert "Excluded: 2026-01-12 00:00 to 2026-01-13 23:00" in shown
    blank = blank_hours(cli)
    assert (blank[0], blank[-1], len(blank)) == ("2026-01-12T06:00:00Z", "2026-01-14T05:00:00Z", 48)

    cli("sites", "exclude", "--undo", "--from", "2026-01-13")
    assert blank_hours(cli) == blank[:24]
    cli("sites", "exclude", "--undo")
    assert not blank_hours(cli)
    cli("sites", "exclude", "--undo", code=1)
    cli("sites", "exclude", "--from", "2026-01-13", "--to", "2026-01-11", code=2)


def test_watched_patterns_are_absolute_and_can_be_dropped(cli, workspace, tmp_path):
    Path("in [2026]").mkdir()
    cli("sites", "watch", "in [2026]", "*.csv")
    cli("sites", "watch", "*.csv")
    assert workspace.site().watched == (f"{tmp_path}/in [[]2026]/*", f"{tmp_path}/*.csv")
    cli("sites", "watch", "--undo", "in [2026]")
    assert workspace.site().watched == (f"{tmp_path}/*.csv",)
    cli("sites", "watch", "--undo", "*.txt", code=1)
    assert "Watched" not in cli("sites", "watch", "--undo").stdout


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_names_are_refused(cli, name):
    before = everything()
    Path("list.csv").write_text(f'name,lat,lon\n"{name}",1,1\n')
    cli("sites", "add", "list.csv", code=1)
    cli("sites", "rename", "orchard", name, code=2)
    cli("sites", "set", "--model", name, code=2)
    for command in (["daily", "--offline"], ["status"], ["schedule"], ["sites", "remove", "--yes"]):
        assert not cli(*command, "--site", name, code=1).stdout
    assert everything() == before
