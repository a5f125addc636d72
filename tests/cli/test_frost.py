"""What a grower is told: a crop's thresholds, the wet bulb, and the times to be ready and safe."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tempcast import Tempcast
from tempcast.archive.situation import situation, spell_before
from tempcast.core.periods import LOW
from tests.faults.frosty import PLACE, Orchard, at, document, write_guidance

BLOOM = ("sites", "set", "--crop", "Apples", "--stage", "Full-Bloom")
NEW_COLUMNS = ["d2m", "wet_bulb", "chance_below", "observed"]


@pytest.fixture
def orchard(cli, travel):
    """Tonight falls to -4 °C. The air is 5 °C above its dew point, and the weather models take it for 3."""

    def orchard(humidity=True, guidance=True, wind=1.0, lows=(-4, 5), start="Wed 18:10"):
        place = Orchard(cli, travel, list(lows), guided=False, start=start)
        if humidity:
            readings = pd.DataFrame({"t2m": place.truth, "d2m": place.truth - 5})[: place.now]
            readings.rename_axis("time").to_csv("damp.csv")
            cli("import", "damp.csv", *PLACE)
        if guidance:
            runs = pd.read_csv(write_guidance(place.truth, place.now), parse_dates=["valid"])
            runs.assign(d2m=place.truth[runs.valid].to_numpy() - 3, wind=wind).to_csv("runs.csv", index=False)
            cli("import", "runs.csv", "--guidance", *PLACE)
        return place

    return orchard


def test_a_night_at_risk_is_told_alike_everywhere(orchard, cli, receiver):
    place = orchard()
    assert "apple at full bloom; -2.2 °C kills 10% of the buds, and -3.9 °C kills 90%" in cli(*BLOOM).stdout
    mail = place.daily(None, "--no-pages").stdout
    night, screen = document()["next_low"], cli("forecast", "--offline").stdout
    assert (night["threshold"], night["others"][0]["threshold"], night["windiness"]) == (-2.222, -3.889, "calm")
    assert night["wet_bulb_chance"] >= night["chance"] > night["others"][0]["chance"] > 0.05
    assert night["wet_bulb_onset"] < night["onset"] < night["safe_from"] < night["wet_bulb_safe_from"]
    frozen = place.truth[place.now : at("Thu 12:00")].loc[lambda t2m: t2m <= -2.222].index
    assert pd.Timestamp(night["onset"]) <= frozen[0] and frozen[-1] < pd.Timestamp(night["safe_from"])

    wet, air, safe, dry = (
        night[name][11:16] for name in ("wet_bulb_onset", "onset", "safe_from", "wet_bulb_safe_from")
    )
    for text in (mail, screen):
        assert f"Time to be ready: {wet} by the wet bulb, {air} by the air." in text
        assert f"Should be safe again: {safe} by the air, {dry} by the wet bulb." in text
        assert "Chance of -3.9 °C or below, which kills 9 buds in 10: " in text
        assert "A calm night: wind 1.0 m/s." in text
    [body] = (message["message"] for message in receiver.messages)
    assert f"Wet bulb from {wet}, safe from {dry}, calm." in body and len(body) < 240

    main, severe = Tempcast().peaks(offline=True).query("name == 'tonight'").itertuples()
    assert (main.wet_bulb_onset, main.windiness) == (pd.Timestamp(night["wet_bulb_onset"]), "calm")
    assert severe.threshold == -3.889 and pd.isna(severe.wet_bulb_onset)


def test_the_dew_point_is_corrected_and_reaches_every_table(orchard, cli, workspace):
    place = orchard()
    place.daily(None, "--no-pages")
    hours = place.table("forecast", "--offline")
    assert list(hours)[-4:] == NEW_COLUMNS and hours.observed.isna().all()
    assert np.abs(hours.d2m - (place.truth[pd.to_datetime(hours.valid)].to_numpy() - 5)).max() < 0.6
    assert ((hours.d2m < hours.wet_bulb) & (hours.wet_bulb < hours.t2m)).all()
    assert (hours.chance_below[hours.q20 < 0] > 0.19).all() and (hours.chance_below[hours.q20 > 0.1] < 0.21).all()
    assert document()["humidity"] == "corrected"
    view = pd.read_sql("SELECT * FROM served_forecasts ORDER BY lead", workspace.db)
    for other in (pd.DataFrame(document()["hourly"]), view, Tempcast().forecast(offline=True)):
        pd.testing.assert_frame_equal(other[NEW_COLUMNS[:3]], hours[NEW_COLUMNS[:3]])

    colder = place.table("forecast", "--offline", "--below", "-4")
    assert (colder.chance_below[colder.q50 > -3.9] < 0.5).all() and 0.01 < colder.chance_below.max() < 0.9
    assert "only one --below" in cli("forecast", "--below", -4, "--below", -2, "--format", "csv", code=2).stderr

    place.move_to("Thu 06:10")
    exported = place.table("export", "forecasts", "--model", "auto")
    pd.testing.assert_frame_equal(exported[NEW_COLUMNS[:3]], hours[NEW_COLUMNS[:3]])
    assert list(exported.observed.dropna()) == list(place.truth[at("Wed 19:00") : place.now])


@pytest.mark.parametrize(
    ("humidity", "guidance", "basis", "words"),
    [
        (False, True, "uncorrected", "by the wet bulb (uncorrected)"),
        (True, False, "unguided", "are a rough guess"),
        (False, False, None, "There is no dew point or wet bulb"),
    ],
)
def test_a_dew_point_says_what_it_rests_on(orchard, cli, humidity, guidance, basis, words):
    place = orchard(humidity, guidance)
    place.daily(None, "--no-pages")
    assert document()["humidity"] == basis and words in cli("forecast", "--offline").stdout
    hours = place.table("forecast", "--offline")
    assert hours.chance_below.notna().all() and hours.wet_bulb.notna().all() == bool(basis)
    assert (document()["hourly"][0]["wet_bulb"] is None) == (basis is None)


def test_a_windy_freeze_in_fahrenheit_has_no_safe_hour(orchard, cli):
    orchard(wind=6.7, lows=(-12, -13), start="Wed 19:10")
    screen = cli("forecast", "--offline", "--degrees", "F").stdout
    assert "A windy night: wind 15 mph." in screen and "m/s" not in screen
    assert "Should be safe again: not before 14:00 by the air, not before 14:00 by the wet bulb." in screen


def test_a_wet_bulb_that_is_low_at_the_next_hour_may_be_so_now(orchard, cli):
    orchard(start="Wed 22:10")
    assert "Time to be ready: now by the wet bulb, 00:00 by the air." in cli("forecast", "--offline").stdout


def test_a_freeze_is_no_reason_for_fewer_alerts_where_there_is_a_crop(cli, travel, workspace):
    place = Orchard(cli, travel, [-6] * 4)
    for day in ("Thu", "Fri", "Sat"):
        cli("forecast", "--offline")
        place.move_to(f"{day} 18:10")

    def spell():
        now = situation(workspace, workspace.site())
        return spell_before(workspace, now, now.find(LOW))

    assert spell() == pytest.approx(-6, abs=1.5)
    cli(*BLOOM)
    assert spell() is None


def test_a_backtest_carries_the_new_columns(orchard, cli):
    place = orchard()
    cli("backtest", "--model", "persistence", "--from", "2026-03-07", "--to", "2026-03-08")
    rows = place.table("export", "forecasts", "--backtest")
    assert rows[NEW_COLUMNS].notna().all(axis=None)
    assert list(rows.observed) == list(place.truth[pd.to_datetime(rows.valid)])
    assert (rows.d2m - (rows.observed - 5)).abs().mean() < 0.4


def test_the_week_is_a_row_for_each_day_in_80_columns(orchard, cli, monkeypatch):
    orchard()
    monkeypatch.setenv("COLUMNS", "80")
    screen = cli("forecast", "--offline", "--hours", 168, "--degrees", "F").stdout
    days, _, degree_days = screen.partition("Degree days")
    assert re.findall(r"^\w{3} (\d+)   ", days, re.MULTILINE) == [str(day) for day in range(11, 18)]
    assert len(re.findall(r"^\w{3} \d+ +[\d.]+ \([\d.]+ to [\d.]+\)", degree_days, re.MULTILINE)) == 6
    assert max(map(len, screen.splitlines())) <= 80 and len(screen.splitlines()) < 70


def test_a_crop_is_set_advanced_overridden_and_cleared(cli):
    Path("list.csv").write_text("name,lat,lon,Crop,Growth stage\nhill,46.6,-120.5,Cherries,1st white\nbare,46,-120,,\n")
    cli("sites", "add", "list.csv")
    Path("list.csv").write_text("name,lat,lon,crop\nvineyard,46.3,-119.5,grape\n")
    assert "Columns not used: 'crop'" in cli("sites", "add", "list.csv").stderr

    def after(*options):
        cli("sites", "set", "hill", *options)
        [site] = json.loads(cli("sites", "show", "hill", "--format", "json").stdout)
        return site["crop"], site["stage"], site["frost"] and round(site["frost"], 1)

    assert after("--hours", 48) == ("sweet cherry", "first white", -2.8)
    assert after("--frost", "off") == ("sweet cherry", "first white", None)
    assert after("--stage", "petal fall") == ("sweet cherry", "post bloom", -2.2)
    assert after("--crop", "none") == (None, None, 0)
    assert after("--frost", -1, "--crop", "pear", "--stage", "full white") == ("pear", "full white", -1)
    assert after("--crop", "off") == (None, None, -1)
    for options, message in (
        (("--crop", "plum"), "Say which stage the plum is at, with --stage. Choose from: first swelling,"),
        (("--stage", "full bloom"), "Say which crop"),
        (("--crop", "grape", "--stage", "full bloom"), "For another crop, set its threshold with --frost"),
    ):
        assert message in cli("sites", "set", "bare", *options, code=2).stderr
    assert re.search(r"apricot +in the shuck +27.0 +24.0", cli("sites", "crops", "--degrees", "F").stdout)
    assert len(Tempcast().crops()) == 48
