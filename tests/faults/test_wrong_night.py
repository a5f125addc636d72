"""Ways in which a person could be told of the wrong night, or of none. Only commands and their files are used."""

import sqlite3
from contextlib import closing
from functools import partial

import pandas as pd
import pytest
import time_machine

from tempcast import Tempcast
from tempcast.plugin.registry import installed
from tests.faults.frosty import PLACE, QUICK, Orchard, at, document, page, write_readings
from tests.plugin.conftest import install

__all__ = ["install"]


@pytest.fixture
def orchard(cli):
    with time_machine.travel(at("Wed 00:00").timestamp(), tick=False) as clock:
        yield partial(Orchard, cli, clock)


def test_tonight_leads_everywhere_on_the_morning_before_a_frost(orchard, cli, receiver):
    mail = orchard([5, -3], start="Thu 06:00").daily().stdout
    night = document()["next_low"]
    low = f"{night['t2m']:.1f} °C"

    assert (night["end"], night["name"], night["alert"]) == ("2026-03-13T08:00:00Z", "tonight", True)
    assert night["start"] < night["onset"] < night["hour"] and document()["this_morning"] is None
    for text in (mail.splitlines()[1].strip(), cli("forecast", "--offline").stdout.splitlines()[1]):
        assert text.startswith(f"Tonight's low: {low}") and f"possible from {night['onset'][11:16]}" in text
    assert page().index(f"Tonight's low: {low}") < page().index("high") and f"Tonight {low}" in page("index")
    assert receiver.titles()[0].startswith(f"Frost risk at orchard tonight: low {low}")
    assert Tempcast().peaks(offline=True).query("kind == 'low'").t2m.iloc[0] == night["t2m"]
    assert not any("this morning" in text.lower() for text in (mail, page(), page("index")))


def test_the_night_in_progress_leads_until_five_and_then_stands_beside_tonight_while_at_risk(orchard):
    site = orchard([-4, 5], start="Thu 04:50")
    site.daily()
    assert document()["next_low"]["end"] == "2026-03-12T08:00:00Z"
    site.daily("Thu 05:00")
    assert (document()["this_morning"]["end"], document()["next_low"]["end"]) == (
        "2026-03-12T08:00:00Z",
        "2026-03-13T08:00:00Z",
    )
    assert page("index").index("Tonight") < page("index").index("This morning") and "This morning's low" in page()
    site.daily("Thu 16:50", "--no-pages")
    assert document()["next_high"]["name"] == "today" and document()["this_morning"] is None
    site.daily("Thu 17:00", "--no-pages")
    assert document()["next_high"]["name"] == "tomorrow"


def test_a_night_that_was_alerted_the_day_before_is_alerted_on_its_own_evening(orchard, receiver):
    site = orchard([5, -4, 5])
    told = {}
    for time in ("Wed 18:10", "Thu 18:10", "Thu 20:10"):
        receiver.messages.clear()
        site.daily(time, "--no-pages")
        told[time] = [title.partition(":")[0] for title in receiver.titles()]
    assert told == {
        "Wed 18:10": ["Frost risk at orchard Thu 12 Mar night"],
        "Thu 18:10": ["Frost risk at orchard tonight"],
        "Thu 20:10": [],
    }


def test_the_onset_errs_early_and_becomes_what_was_measured(orchard, cli, receiver):
    site = orchard([-3])
    hours = site.table("forecast", "--offline")
    site.daily(None, "--no-pages")
    assert document()["next_low"]["onset"] <= hours.valid[hours.q30 <= 0].iloc[0]

    crossed = site.truth[at("Wed 19:00") :].le(0).idxmax()
    assert f"below since {crossed:%H:%M}" in site.daily("Thu 04:10").stdout
    assert f"below since {crossed:%H:%M}" in page() and pd.Timestamp(document()["next_low"]["onset"]) == crossed
    assert receiver.titles()[-1].startswith(
        f"Frost measured at orchard tonight: {site.truth[crossed]} °C at {crossed:%H:%M}"
    )


def test_a_night_under_the_alert_chance_has_no_onset_and_negligible_heat_is_not_printed(orchard):
    site = orchard([6, 6])
    mail = site.daily().stdout
    assert (
        document()["next_low"]["onset"] is None
        and site.table("export", "extremes", "--model", "auto").onset.isna().all()
    )
    assert "possible from" not in mail and "of heat" not in mail and "Heat chance" not in page()


@pytest.mark.parametrize("look", [("--hours", 6), ("--hours", 96), ("--below", 9), ("--model", "local")], ids=str)
def test_a_look_changes_nothing_that_is_served_or_scored(orchard, cli, receiver, look):
    site = orchard([-3])
    site.daily(None, "--no-pages")

    def everything():
        return document(), cli("export", "forecasts", "--model", "auto").stdout, len(receiver.messages)

    before = everything()
    cli("forecast", "--offline", *look)
    cli(*QUICK)
    assert everything() == before and len(document()["hourly"]) == 48
    site.move_to("Fri 20:00")
    scores = site.table("verify").query("score == 'mae' and by == 'all' and subject == 'hourly' and versus.isna()")
    assert list(scores[scores.model.str.startswith("auto")]["count"]) == [48]


def test_the_first_two_days_do_not_depend_on_the_horizon(orchard, cli):
    site = orchard([-3])
    longer, usual, shorter = (site.table("forecast", "--offline", "--hours", hours) for hours in (96, 48, 6))
    for other in (longer, shorter):
        pd.testing.assert_frame_equal(other[:48].drop(columns="options"), usual[: len(other)].drop(columns="options"))
    assert (len(longer), usual.status[0]) == (96, "normal")

    cli("sites", "set", "--hours", 96)
    cli(*QUICK)
    assert [hour["t2m"] for hour in document()["hourly"]] == list(longer.t2m)
    cli("sites", "set", "--hours", 6)
    cli(*QUICK)
    assert len(document()["hourly"]) == 6 and document()["next_low"]["alert"]


def test_a_forecast_from_excluded_readings_is_withdrawn(orchard, cli):
    site = orchard([5], guided=False)
    site.daily(None, "--no-pages")
    cli("sites", "exclude", "--from", "2026-03-11T13:00")
    cli(*QUICK)
    assert document()["issued"] == "2026-03-11T12:00:00Z"
    assert set(site.table("export", "forecasts", "--latest").issued) == {"2026-03-11T12:00:00Z"}
    with closing(sqlite3.connect("store.db")) as store:
        assert store.execute("SELECT DISTINCT issued FROM served_forecasts").fetchall() == [("2026-03-11T12:00:00Z",)]
    cli("sites", "exclude", "--undo")
    cli(*QUICK)
    assert document()["issued"] == "2026-03-11T18:00:00Z"


@pytest.mark.parametrize(
    "spoil", [lambda t2m: (t2m - 32) / 1.8, lambda t2m: t2m.shift(-6).ffill()], ids=["unit", "zone"]
)
def test_a_corrected_past_is_learned_afresh(orchard, cli, spoil):
    site = orchard([5], guided=False)
    right = site.table("forecast", "--offline").t2m
    for readings in (spoil(site.truth[: site.now]), site.truth[: site.now]):
        cli("import", write_readings(readings), "--unit", "t2m=degC")
        assert "Training auto" in cli(*QUICK).stderr
    assert [hour["t2m"] for hour in document()["hourly"]] == list(right)


def test_the_horizon_counts_from_now_however_old_the_reading(orchard, cli):
    site = orchard([5], guided=False, start="Wed 07:00")
    mail = site.daily("Thu 06:00", readings=False).stdout
    assert (document()["hourly"][0]["valid"], len(document()["hourly"])) == ("2026-03-12T07:00:00Z", 48)
    assert document()["next_low"]["end"] == "2026-03-13T08:00:00Z" and document()["reading"]["age_minutes"] == 23 * 60
    assert all("23 h" in text for text in (mail, page(), page("index"), cli("forecast", "--offline").stdout))
    assert site.table("status").age_hours[0] == 23


def test_after_days_of_failed_runs_no_past_night_is_shown_as_coming(orchard):
    site = orchard([-3], guided=False)
    site.daily()
    assert "Tonight's low" in page()
    mail = site.daily("Mon 18:10", readings=False, code=1).stdout
    for text in (mail, page(), page("index")):
        assert "Stale" in text and "Tonight" not in text and "chance" not in text.partition("How right")[0].lower()
    assert (document()["stale"], document()["next_low"], document()["extremes"]) == (True, None, [])


def test_silence_on_a_night_at_risk_is_reported_once(orchard, receiver):
    site = orchard([-3])
    site.daily(None, "--no-pages")
    assert "no reading since Wed 18:00, 8 h ago" in site.daily("Thu 02:10", "--quiet", readings=False).stderr
    site.daily("Thu 03:10", "--no-pages", readings=False)
    [silence] = [title for title in receiver.titles() if "silent" in title]
    assert "tonight" in silence


def test_a_logger_that_is_read_out_each_morning_is_not_called_silent_at_night(orchard, receiver):
    site = orchard([5, 5, 5, 5, -3], start="Wed 06:00")
    for day in ("Thu", "Fri", "Sat", "Sun"):
        site.move_to(f"{day} 06:00")
    assert "silent" not in site.daily("Mon 02:10", "--no-pages", readings=False).output
    assert receiver.titles() and "silent" not in str(receiver.messages)


def test_a_reanalysis_measures_nothing(orchard, receiver):
    site = orchard([-3], start="Thu 03:10")
    with closing(sqlite3.connect("store.db")) as store, store:
        store.execute("""UPDATE sites SET origin = '{"kind": "reanalysis", "description": "a cell"}'""")
    said = site.daily("Thu 07:10", readings=False).output + str(receiver.messages) + page()
    assert not [word for word in ("measured", "below since", "silent") if word in said]


def test_a_new_threshold_reaches_the_whole_page(orchard, cli):
    orchard([-2]).daily()
    before = document()["next_low"]["chance"]
    cli("sites", "set", "--frost", "-4")
    cli("report")
    assert "(-4 °C or below)" in page() and "Frost is -4.0 °C" in page() and "(0 °C or below)" not in page()
    assert document()["next_low"]["chance"] < before


def test_frost_can_be_turned_off_and_on(orchard, cli, receiver):
    site = orchard([-3])
    cli("sites", "set", "--frost", "off")
    assert "of frost (" not in site.daily("Thu 04:10").stdout and not receiver.messages
    assert document()["next_low"]["alert"] is False and "Frost chance" not in page()
    cli("sites", "set", "--frost", "0", "--heat", "OFF")
    cli(*QUICK)
    assert "Frost measured" in receiver.titles()[0]


def test_status_and_export_agree_on_what_is_stale(orchard, cli):
    site = orchard([5], guided=False)
    for model, code in (("persistence", 1), ("auto", 0)):
        cli("forecast", "--offline", "--model", model)
        cli("status", code=code), cli("export", "forecasts", "--latest", code=code)
    site.move_to("Fri 06:00")
    cli("forecast", "--offline", "--model", "persistence")
    cli("status", code=1), cli("export", "forecasts", "--latest", code=1)


def test_auto_goes_on_without_a_member_that_was_uninstalled(orchard, cli, install, monkeypatch):
    site = orchard([5], guided=False)
    install("tests.plugin.faulty")
    cli("train", "--set", "members=level")
    monkeypatch.delitem(installed().models, "level")
    site.daily(None, "--no-pages")
    assert document()["model"] == "auto" and "run `tempcast train --model auto`" in str(document()["notes"])
    cli("train", "--model", "auto")
    cli(*QUICK)
    assert "level" not in str(document()["notes"])
    assert "no model 'level'" in cli("train", "--set", "members=level", code=2).stderr


@pytest.mark.parametrize("guided", [True, False])
def test_a_clock_that_is_behind_the_store_is_named(orchard, cli, receiver, guided):
    site = orchard([5], guided=guided, start="Sat 06:00")
    site.clock.move_to(at("Wed 06:00").timestamp())
    for command in (QUICK, ("forecast", "--offline")):
        assert "This machine's clock says 2026-03-11T06:00:00Z" in cli(*command, code=1).stderr
    assert "clock" in receiver.messages[0]["message"]


def test_repeated_and_oddly_typed_options_are_honoured_or_refused(orchard, cli):
    site = orchard([-2])
    shown = cli("forecast", "--offline", "--below", "-20", "--below", "20").stdout
    assert "(-20 °C or below): <1%" in shown and "20 °C or below: >99%" in shown
    assert set(Tempcast().peaks(offline=True, below=[-20, 20]).query("kind == 'low'").threshold) == {-20, 20}
    assert "more than once" in cli("forecast", *PLACE[:2], "--site", "other", code=2).stderr
    assert "more than once" in cli("sites", "set", "--frost", 1, "--frost", 2, code=2).stderr
    assert [line[:5] for line in cli("schedule", "--time", "06:00", "--time", "18:30").stdout.splitlines()] == [
        "0 6 *",
        "30 18",
    ]
    assert ".html" in cli("report", "--out", "page.pdf", code=2).stderr
    cli("forecast", "--offline")
    site.move_to("Thu 06:00")
    assert cli("verify", "--model", "AUTO").stdout == cli("verify", "--model", "auto").stdout
