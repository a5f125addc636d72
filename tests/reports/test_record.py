"""The track record, statements and figures, on forecasts whose errors are known."""

import xml.etree.ElementTree as ElementTree
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tempcast import Tempcast
from tempcast.store import credits
from tests.reports.pages import issue, text_of
from tests.verification.made_up import SITE, START, daily_cycle, made_up, off_by, series, store, valid_hours

MORNINGS = START + 6 + 24 * np.arange(70)


@pytest.fixture
def winter(workspace, travel):
    """From 4 January, days of 5 to 15 °C that were forecast 1 °C too warm until 15 February, and then 3 °C."""
    truth = series(daily_cycle(73))
    run = off_by(np.where(np.arange(70) < 43, 1, 3)[:, None], truth, MORNINGS, kind="live", spread=0.5)
    site = store(workspace, truth, run[:-1])
    issue(workspace, site, run[-1:])
    travel.move_to(int(MORNINGS[-1]) * 3600)
    return site


def test_the_last_nights_name_each_frost_caught_and_missed(workspace, cli):
    nights = np.repeat([5, -2, -3, 4, 5, 5], 24) + np.tile(abs(np.arange(24) - 16) / 4, 6)  # from noon, coldest at 04
    truth, issued = series(np.append(np.full(12, 5), nights)), START + 12 + 24 * np.arange(5)
    foreseen = np.repeat([[4], [-1], [2], [-1], [5]], 48, axis=1)
    store(workspace, truth, made_up(issued, foreseen, kind="live"))
    text = text_of(cli("report").stdout.strip())
    assert "Over 5 nights the low was off by 2.4 °C on average. 2 frosts: 1 caught and 1 missed, with 1 false" in text
    assert (
        "Fri 5 Jan -1.0 -2.0 caught 84% Sat 6 Jan 2.0 -3.0 missed 2% Sun 7 Jan -1.0 4.0 false alarm 84% Mon 8 Jan 5.0"
    ) in text


def test_a_backtest_stands_in_with_its_label_until_the_live_record_can_be_judged(workspace, cli):
    truth = series(daily_cycle(73))
    site = store(workspace, truth, off_by(2, truth, MORNINGS[:30]))
    for days, stands_in in ((0, True), (5, True), (30, False)):
        if days:
            store(workspace, truth, off_by(1, truth, MORNINGS[40:][:days], kind="live"), site=site)
        text, index = text_of(cli("report").stdout.strip()), text_of("store-reports/index.html")
        assert ("In a backtest" in text) == ("Off by 2.0 °C" in text) == ("of a backtest" in index) == stands_in
        assert ("Fri 2 Feb 8.0 (6.0)" in text) == (days == 0)  # the backtest's last week
        assert ("Off by 1.0 °C" in text) == bool(days) and "Nothing to score" not in text


def test_the_page_has_the_last_weeks_degree_days(winter, cli):
    """A day's mean is 10 °C, so it has 8 heating degree days, and 5 if it is 3 °C warmer. The spread adds a trace."""
    week = text_of(cli("report").stdout.strip()).partition("Degree days of the last week")[2]
    assert "Fri 8 Mar 8.0 (5.0)" in week and "Thu 14 Mar 8.0 (5.0)" in week and "All 7 days 56.0 (35.1)" in week


def test_a_statement_covers_its_period_and_no_other_and_leaves_the_live_page(winter, cli):
    live = Path(cli("report").stdout.strip())
    before = live.read_bytes()
    path = Path(cli("report", "--from", "2024-01-10", "--to", "2024-02-09").stdout.strip())
    assert path == live.parent / "statements" / "2024-01-10_2024-02-09" / "orchard.html"
    text = text_of(path)
    for expected in (
        "Forecast statement from 10 January 2024 to 9 February 2024",
        f"Off by 1.0 °C on average over {31 * 48:,} hours of 31 forecasts",
        "Average error (°C) 1.00 1.00 to 1.00",
        "Wed 10 Jan 8.0 (7.0)",
        "Fri 9 Feb 8.0 (7.0)",
        "All 31 days 248.0 (217.0)",
        "Over 31 nights the low was off by 1.0 °C",
    ):
        assert expected in text
    assert "Tonight" not in text and "Tue 9 Jan" not in text and live.read_bytes() == before


def test_a_long_statement_goes_by_month_and_an_empty_one_says_so(winter, cli):
    text = text_of(Tempcast().report(start="2024-01-05", end="2024-02-29"))
    assert "Jan 2024 216.0 (189.0)" in text and "Feb 2024 232.0" in text
    assert "no live forecasts issued in that period" in text_of(Tempcast().report(end="2023-12-31"))
    assert "Swap them" in cli("report", "--from", "2024-02-01", "--to", "2024-01-01", code=2).stderr


def test_a_statement_keeps_its_dates_on_a_clock_half_an_hour_off_utc(workspace, cli):
    truth = series(daily_cycle(20))
    store(workspace, truth, off_by(1, truth, MORNINGS[:15], kind="live"), site=replace(SITE, zone="Asia/Kolkata"))
    text = text_of(cli("report", "--from", "2024-01-08", "--to", "2024-01-14").stdout.strip())
    assert "from 8 January 2024 to 14 January 2024 It" in text and "All 7 days 56.0 (49.0)" in text


def test_statements_of_all_sites_have_an_index(winter, workspace, cli):
    store(workspace, series([1.0]), site=replace(SITE, name="yard"))
    index = Path(cli("report", "--all-sites", "--from", "2024-02-20").stdout.strip())
    assert "orchard Off by 3.0 °C" in text_of(index) and "yard Not scored yet" in text_of(index)
    assert sorted(path.name for path in index.parent.iterdir()) == ["index.html", "orchard.html", "yard.html"]


def test_every_chart_becomes_an_svg_in_the_readers_unit_and_a_csv_in_celsius(winter, workspace, cli):
    credits.add(workspace.db, winter, "Data by <Smith> & Sons")
    cli("report", "--figures", "charts", "--degrees", "F", "--out", "page.html")
    drawings = sorted(Path("charts").glob("*.svg"))
    assert len(drawings) == Path("page.html").read_text("utf-8").count("<figure>") == 8
    for path in drawings:
        root = ElementTree.parse(path).getroot()
        words = " ".join(root.itertext())
        assert root.tag == "{http://www.w3.org/2000/svg}svg" and "Data by <Smith> & Sons" in words and "°C" not in words
        assert len(pd.read_csv(path.with_suffix(".csv")))

    coming, valid = pd.read_csv("charts/orchard.forecast.csv"), valid_hours(MORNINGS[-1:])[0]
    assert list(coming.valid) == [f"{pd.Timestamp(hour, unit='h'):%Y-%m-%dT%H:%M:%SZ}" for hour in valid]
    np.testing.assert_allclose(coming.t2m, daily_cycle(73)[valid - START] + 3, atol=0.01)
    assert set(pd.read_csv("charts/orchard.lows.csv").eval("t2m - observed").round(2)) == {3}
    errors = pd.read_csv("charts/orchard.error-by-lead.csv")["rmse auto"]
    np.testing.assert_allclose(errors, np.sqrt((43 + 27 * 9) / 70), atol=0.01)
    assert "folder" in cli("report", "--figures", "page.html", code=2).stderr
