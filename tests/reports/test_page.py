import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pytest

from tempcast.core.site import Origin
from tempcast.reports.html.chart import Chart, Layer, draw
from tempcast.store import guidance
from tests.data import hour, read_guidance, read_history
from tests.reports.pages import issue, text_of
from tests.verification.made_up import SITE, START, daily_cycle, made_up, off_by, series, store, valid_hours

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def new_york(workspace, shared, travel):
    """A real winter, forecast each morning by three naive rules."""
    issued = hour("2024-11-01T11:00Z") + 24 * np.arange(80)
    truth = read_history(shared / "data" / "new_york.csv").until(issued[-1])
    past = {back: np.nan_to_num(truth.t2m_at(valid_hours(issued) - back), nan=3) for back in (48, 72, 96)}
    origin = Origin("thermometer", "LaGuardia Airport", "NOAA ISD, public domain", 0.4, 3)
    site = replace(SITE, name="New York", latitude=40.78, longitude=-73.88, zone="America/New_York", origin=origin)
    runs = [
        made_up(issued, curves, model, "live", spread=4, site=site, persistence=past[96])
        for model, curves in (("auto", past[48]), ("cnn-lstm-attention", past[72]))
    ]
    site = store(workspace, truth, *(run[:-1] for run in runs), site=site)
    guidance.save(workspace.db, site, read_guidance(shared / "data" / "new_york.guidance.csv.gz").known_by(17 * 10**8))
    weights = {"attention": list(np.arange(48) / 1128), "importance": [0.5, 0.2, 0.1, 0.1, 0.1, 0]}
    issue(workspace, site, runs[0][-1:], notes=("Made from readings alone.",))
    issue(workspace, site, runs[1][-1:], explanation=weights)
    travel.move_to(int(issued[-1]) * 3600)
    return site


def test_the_page_shows_the_forecast_the_record_the_data_and_the_sources(new_york, cli, tmp_path):
    path = tmp_path / "store-reports" / "New York.html"
    assert cli("report").stdout == f"{path}\n"
    text = text_of(path)
    for expected in (
        "Forecast made Sun 19 Jan 2025, 06:00",
        "Chance of frost",
        "The last nights",
        "Lows: too cold or too warm?",
        "Error by lead",
        "Did the chances come true?",
        "The seasons",
        "The longest gaps",
        "The past hours that cnn-lstm-attention weighed",
        "dew point 20.0%",
        "LaGuardia Airport (a thermometer; 0.4 km from the site; 3 m higher)",
        "NOAA ISD, public domain",
    ):
        assert expected in text
    assert not re.search(r"\bnan\b|chance (0|100)%", text)
    assert "open-meteo.com" not in path.read_text("utf-8")  # its guidance was imported


def test_fahrenheit_reaches_the_whole_page(workspace, cli, tmp_path, travel):
    truth = series(daily_cycle(9))
    run = off_by(1, truth, START + 6 + 24 * np.arange(5), kind="live")
    issue(workspace, store(workspace, truth, run[:-1]), run[-1:])
    travel.move_to(int(run.made_at[-1]))
    cli("report", "--degrees", "F", "--out", "page.html")
    text = text_of(tmp_path / "page.html")
    for expected in (
        "Tonight's low: 42.8 °F",
        "Frost is 32.0 °F",
        "Off by 1.8 °F",
        "between 41.0 °F and 59.0 °F",
    ):
        assert expected in text
    assert "°C" not in text


def test_a_backtest_page_leads_with_a_hindcast_and_a_live_page_does_not(workspace, cli, tmp_path):
    truth = series(daily_cycle(9))
    site = store(workspace, truth, off_by(2, truth, START + 7 * np.arange(15)))
    issue(workspace, site, off_by(9, truth, [START + 150], kind="hindcast"))
    cli("report", "--backtest", "--out", "replay.html")
    cli("report", "--out", "live.html")
    assert "hindcast as of Wed 10 Jan 2024, 06:00" in text_of(tmp_path / "replay.html")
    assert "Off by 2.0 °C on average over 720 hours" in text_of(tmp_path / "replay.html")
    assert "There is no live forecast yet" in text_of(tmp_path / "live.html")


@pytest.mark.parametrize("hours", [1, 5, 168])
def test_a_first_forecast_of_any_length_has_a_page_before_and_after_its_first_hour(workspace, cli, tmp_path, hours):
    for known, expected in ((0, "Nothing to score yet"), (1, "over 1 hour of 1 forecast.")):
        site = store(workspace, series([0] * (1 + known)), site=replace(SITE, name=f"site {known}"))
        issue(workspace, site, made_up([START], np.ones((1, hours)), kind="live"))
        cli("report", "--site", site.name, "--out", "page.html")
        assert expected in text_of(tmp_path / "page.html")


def test_the_history_section_counts_gaps(workspace, cli, tmp_path):
    temperatures = daily_cycle(10)
    temperatures[30:36], temperatures[100:118] = np.nan, np.nan
    store(workspace, series(temperatures))
    cli("report", "--out", "page.html")
    expected = (
        "24 hours (10.0%). The longest gaps: 18 hours from Mon 8 Jan 2024, 04:00 6 hours from Fri 5 Jan 2024, 06:00"
    )
    assert expected in text_of(tmp_path / "page.html")


def test_users_text_stays_text(workspace, cli, tmp_path):
    truth = series(daily_cycle(9))
    runs = [off_by(1, truth, [START, START + 24], model=name, kind="live") for name in (f'">{SCRIPT}', "=1+1", "[red]")]
    site = store(workspace, truth, *runs, site=replace(SITE, origin=Origin("thermometer", SCRIPT, SCRIPT)))
    issue(workspace, site, off_by(1, truth, [START + 48], model=f'">{SCRIPT}', kind="live"), notes=(SCRIPT,))
    cli("report", "--out", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "[red]" in cli("verify").stdout
    data = cli("verify", "--format", "csv").stdout
    assert ",'=1+1," in data
    assert ",=1+1" not in data


def test_the_index_links_every_page_even_of_a_site_named_index(workspace, cli, tmp_path, travel):
    truth, names = series(daily_cycle(5)), ("Index", "index.html", "Süd 1,2")
    for name in names:
        site = store(workspace, truth, site=replace(SITE, name=name))
        issue(workspace, site, off_by(-7, truth, [START + 6], kind="live"))
    travel.move_to((START + 6) * 3600)
    index = tmp_path / "store-reports" / "index.html"
    assert cli("report", "--all-sites").stdout == f"{index}\n"
    links = re.findall(r'href="\./(.*?)"', index.read_text("utf-8"))
    assert [text_of(index.parent / unquote(link)).partition(" All sites")[0] for link in links] == list(names)
    assert len({path.name.lower() for path in index.parent.iterdir()}) == 4
    assert re.search("Süd 1,2 Tonight -2.0 °C Frost chance 98% .*Today 8.0 °C .* Thu 4 Jan 2024, 06:00", text_of(index))


def test_wrong_requests_write_nothing(workspace, cli, tmp_path):
    assert "no sites yet" in cli("report", "--all-sites", code=1).stderr
    store(workspace, series(daily_cycle(1)))
    assert "is the store" in cli("report", "--out", "store.db", code=2).stderr
    assert "folder" in cli("report", "--all-sites", "--out", "all.html", code=2).stderr
    assert "either" in cli("report", "--all-sites", "--site", "orchard", code=2).stderr
    assert not list(tmp_path.glob("**/*.html"))


def test_a_line_breaks_at_a_gap_and_is_scaled_to_round_ticks():
    data = {"x": np.arange(5), "y": np.array([1, 5, np.nan, 9, 10])}
    drawing = draw(Chart("", "", data, [Layer("line", ["y"])], {2: "middle"}), 1000, 1000)
    assert drawing.paths[0][1] == "M0,900 250,500h.01M750,100 1000,0h.01"
    assert drawing.x_ticks == [(50, "middle")]
    assert (drawing.y_ticks[0], drawing.y_ticks[-1]) == ((100, "0"), (0, "10"))
