"""`hourly`, `daily` and `report` share the pages. Each must leave them agreeing with the JSON and with each other."""

from pathlib import Path

import pytest
import time_machine

from tempcast import Tempcast
from tempcast.archive.situation import situation
from tempcast.jobs.scheduled import publishing
from tests.faults.frosty import Orchard, at, document, page, write_readings
from tests.loggers import everything

HOURLY = ("hourly", "--offline")


@pytest.fixture
def orchard(cli):
    with time_machine.travel(at("Wed 00:00").timestamp(), tick=False) as clock:
        site = Orchard(cli, clock, [-3, 5], guided=False, start="Wed 06:00")
        cli("sites", "set", "--model", "persistence")
        yield site


def record():
    return page().partition("How right has it been?")[2]


def assert_all_agree():
    low, reading = f"{document()['next_low']['t2m']:.1f} °C", f"{document()['reading']['t2m']:.1f} °C"
    assert f"Tonight's low: {low}" in page() and f"Tonight {low}" in page("index")
    for text in (page(), page("index")):
        assert f"Newest reading: {reading}" in text and f"2026, {document()['made_at'][11:16]}" in text


def test_hourly_renews_the_forecast_and_keeps_the_record_without_scoring(orchard, cli, monkeypatch):
    orchard.daily()
    orchard.daily("Wed 18:00")
    before = record()
    monkeypatch.setattr(publishing, "review", None)
    orchard.move_to("Thu 02:00")
    cli(*HOURLY)
    assert_all_agree()
    assert "below since" in page() and "below since" in page("index")
    assert record() == before and "Off by" in before and "Off by" in page("index")

    files = everything()[1]
    orchard.clock.shift(600)
    cli(*HOURLY)
    assert everything()[1] == files


def test_hourly_writes_pages_before_the_first_daily_and_over_a_page_it_cannot_use(orchard, cli):
    cli(*HOURLY)
    assert_all_agree()
    Path("store-reports/orchard.html").write_bytes(b"<body>An older page \xff")
    cli(*HOURLY)
    assert_all_agree()
    assert "adds the track record" in page() and "An older" not in page()


def test_a_slow_daily_does_not_put_its_older_forecast_back(orchard, monkeypatch):
    orchard.daily()
    review = publishing.review

    def slow(*arguments, **options):
        found = review(*arguments, **options)
        orchard.clock.move_to(at("Wed 19:00").timestamp())
        Tempcast().import_files(write_readings(orchard.truth[: at("Wed 19:00")]))
        Tempcast().hourly(offline=True)
        return found

    monkeypatch.setattr(publishing, "review", slow)
    orchard.daily("Wed 18:00")
    assert document()["made_at"] == "2026-03-11T19:00:00Z"
    assert_all_agree()
    assert "Off by" in record() and "Off by" in page("index")


def test_a_run_for_one_site_keeps_the_whole_index_right(orchard, cli):
    cli("import", write_readings(orchard.truth[: orchard.now] + 9), "--site", "a hill", "--lat", 51, "--lon", 0)
    cli("sites", "set", "a hill", "--model", "persistence")
    cli("sites", "set", "orchard", "--frost", 7)
    orchard.daily(None, "--site", "orchard")
    assert "a hill" in page("index") and "hill.html" not in Path("store-reports/index.html").read_text("utf-8")
    orchard.daily()
    assert page("index").index("At risk (1) orchard") < page("index").index("No warning (1) a hill")
    orchard.daily("Sat 06:00", "--site", "orchard")
    hill = page("index").partition("a hill")[2]
    assert hill.startswith(" Stale") and "Tonight" not in hill


def test_silence_and_doubt_are_warned_of_on_the_page_and_the_index(orchard, workspace, cli):
    orchard.daily()
    orchard.move_to("Wed 12:00", readings=False)
    cli(*HOURLY)
    assert all("silent: no reading since Wed 06:00. It last read" in text for text in (page(), page("index")))
    orchard.truth[at("Wed 07:00") :] = 21.0
    orchard.move_to("Thu 12:00")
    Tempcast().hourly(offline=True)
    doubt = situation(workspace, workspace.site()).doubts["readings"].replace("`", "")
    assert all(doubt.split(".")[0] in text.partition("How this forecast")[0] for text in (page(), page("index")))


def test_no_page_mixes_units_after_the_unit_changes(orchard, cli, monkeypatch):
    orchard.daily()
    orchard.daily("Wed 18:00")
    monkeypatch.setenv("TEMPCAST_UNIT", "F")
    for command in (HOURLY, ("report",)):
        cli(*command)
        assert all("°F" in text and "°C" not in text for text in (page(), page("index")))
    assert "Off by" in record() and "Off by" in page("index")


def test_a_site_without_a_forecast_is_not_rewritten_as_its_reading_ages(orchard, cli):
    cli("report")
    files = everything()[1]
    orchard.clock.shift(600)
    cli("report")
    assert everything()[1] == files and "Needs a look (1)" in page("index")


def test_a_measured_frost_is_shown_even_without_a_forecast(orchard, cli):
    orchard.move_to("Thu 04:00")
    cli("report")
    crossed = orchard.truth[at("Wed 19:00") :].le(0).idxmax()
    assert all(f"Frost measured: below since {crossed:%H:%M}." in text for text in (page(), page("index")))
