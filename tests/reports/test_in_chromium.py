"""The pages as people meet them: on phones, on a desk and on paper, in the morning, the evening and the night."""

import io
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from tests.loggers import LATITUDE, LONGITUDE, add_site
from tests.verification.made_up import SITE, series, store

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDTHS, THUMB = (320, 390, 1280), 44  # pixels
SITES = ("Obstgarten Unterlangenstadt", "fetched")
QUOTED = ("t2m", "q10", "q90")
FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def tab(browser):
    """It must load nothing but the pages, and complain of nothing."""
    page, trouble = browser.new_page(has_touch=True), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    yield page
    page.close()
    assert trouble == []


def visit(tab, path, width):
    tab.set_viewport_size({"width": width, "height": 640})
    tab.goto(Path(path).absolute().as_uri())


def check_layout(tab):
    for width in WIDTHS:
        tab.set_viewport_size({"width": width, "height": 640})
        assert tab.evaluate(FAULTS, THUMB) == [], (tab.url, width)


def check_forecast(tab, name, symbol):
    """On the narrowest phone: tonight is on the first screen, and a touch reads an hour."""
    document = json.loads(Path(f"store-reports/{name}.json").read_text())

    def shown(celsius):
        return f"{round(celsius * 1.8 + 32 if symbol == '°F' else celsius, 1) + 0.0:.1f}"

    lead = tab.locator(".lead h2").first
    assert " ".join(lead.inner_text().split()).startswith(f"Tonight's low: {shown(document['next_low']['t2m'])}")
    assert lead.bounding_box()["y"] < 320
    hours = [
        (pd.Timestamp(hour["valid"]).tz_convert(document["zone"]), *(shown(hour[column]) for column in QUOTED))
        for hour in document["hourly"]
    ]
    rows = tab.locator(".hours tbody tr").all_text_contents()
    for row, (time, t2m, low, high) in zip(rows, hours, strict=True):
        assert row.startswith(f"{time:%H:%M}{t2m}{low} to {high}")
    tab.locator(".probes").tap()
    readouts = tab.eval_on_selector_all(
        ".probes i", "all => all.map(each => getComputedStyle(each, '::after').content)"
    )
    [(at, readout)] = [(at, each) for at, each in enumerate(readouts) if each != "none"]
    time, t2m, low, high = hours[at]
    assert readout == f'"{time:%a %H:%M}: {t2m} {symbol} ({low} to {high})"' and abs(at - len(hours) / 2) <= 1
    text = tab.locator("body").text_content()
    assert not any(foreign in text for foreign in (("°C", "m/s") if symbol == "°F" else ("°F", "mph")))


def check_print(tab):
    """Closed sections are printed, bars need no background, and each chart is on one sheet with its title."""
    tab.evaluate("""() => {
        document.querySelectorAll("details").forEach(each => each.open = false);
        document.querySelectorAll("figure").forEach((figure, at) => {
            figure.querySelector("figcaption").append(` title${at}x`);
            figure.querySelector("text[text-anchor=middle]").textContent = `axis${at}x`;
        });
    }""")
    sheets = [" ".join(sheet.extract_text().split()) for sheet in PdfReader(io.BytesIO(tab.pdf(format="A4"))).pages]
    for at in range(tab.locator("figure").count()):
        assert [f"axis{at}x" in sheet for sheet in sheets if f"title{at}x" in sheet] == [True]
    assert "Is the uncertainty honest?" in " ".join(sheets) and "All sites" not in sheets[0]
    tab.emulate_media(media="print")
    bars = tab.eval_on_selector_all(".split > *", "all => all.map(bar => bar.clientTop)")
    assert bars and min(bars) > 5
    tab.emulate_media(media="null")


def test_a_fetched_and_an_imported_site_through_a_day(open_meteo, travel, shared, cli, tab, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    for when, job, unit in (("10 06:00", "daily", "C"), ("10 18:00", "daily", "F"), ("11 02:00", "hourly", "F")):
        now = pd.Timestamp(f"2026-02-{when}", tz="America/Chicago").tz_convert("UTC")
        travel.move_to(now.timestamp())
        monkeypatch.setenv("TEMPCAST_UNIT", unit)
        add_site(cli, shared, SITES[0], end=now, days=40)
        if not Path("store-reports").exists():
            cli("fetch", "--site", SITES[1], "--lat", LATITUDE, "--lon", LONGITUDE, "--from", "2026-01-01")
            cli("sites", "set", SITES[0], "--crop", "apple", "--stage", "full-bloom")
            cli("sites", "set", SITES[1], "--hours", 168)
            cli("backtest", "--all-sites", "--from", "2026-01-30", "--model", "persistence")
        cli(job)

        visit(tab, "store-reports/index.html", WIDTHS[0])
        check_layout(tab)
        for name in SITES:
            visit(tab, "store-reports/index.html", WIDTHS[0])
            assert f"Feb 2026, {when[3:]}" in tab.locator(".note").first.inner_text()
            tab.get_by_role("link", name=name).tap()
            tab.wait_for_url(f"**/{quote(name)}.html")
            check_forecast(tab, name, f"°{unit}")
            check_layout(tab)
            check_print(tab)
            tab.get_by_role("link", name="All sites").tap()
            tab.wait_for_url("**/index.html")

    statement = cli("report", "--site", SITES[1], "--backtest", "--from", "2026-02-01", "--figures", "charts")
    visit(tab, statement.stdout.strip(), WIDTHS[0])
    check_layout(tab)
    check_print(tab)


def test_the_longest_name_fits(workspace, cli, tab):
    store(workspace, series([]), site=replace(SITE, name="W" * 64))
    cli("report")
    for name in ("index", "W" * 64):
        visit(tab, f"store-reports/{name}.html", WIDTHS[0])
        assert tab.evaluate("document.documentElement.scrollWidth") == WIDTHS[0]
