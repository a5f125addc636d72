from dataclasses import replace

import numpy as np
import pytest

from tempcast import Tempcast
from tests.data import hour
from tests.verification.made_up import SITE, START, daily_cycle, off_by, series, store, valid_hours

TRUTH = series(daily_cycle(80))
ISSUED = START + 6 + 24 * np.arange(70)
ERRORS = np.random.default_rng(0).normal(size=(70, 1)).round(2)


def add(workspace, name, errors, issued=ISSUED, **facts):
    run = off_by(errors, TRUTH, issued, kind="live", persistence=TRUTH.t2m_at(valid_hours(issued)) + 3)
    store(workspace, TRUTH, run, site=replace(SITE, name=name, **facts))


def overall(table, score):
    return table.query("subject == 'hourly' and by == 'all' and score == @score").set_index("site")


def test_the_pool_holds_every_hour_and_each_site_scores_as_it_does_alone(workspace):
    add(workspace, "north", ERRORS)
    add(workspace, "south", 2, ISSUED[40:], zone="Asia/Tokyo")
    add(workspace, "other", 9)
    table = Tempcast().verify(site=["north", "south", "NORTH"], by="hour", start="2024-01-04")
    rmse = overall(table, "rmse")
    assert rmse["count"].to_dict() == {"north": 70 * 48, "south": 30 * 48, "(pooled)": 100 * 48}
    assert rmse.value["(pooled)"] == pytest.approx(np.sqrt(((ERRORS**2).sum() + 30 * 4) / 100), abs=1e-6)
    alone = Tempcast().verify(site="south", by="hour", start="2024-01-04")
    assert table.query("site == 'south'").reset_index(drop=True).equals(alone)


def test_sites_with_the_same_weather_are_no_more_certain_than_one(workspace, cli):
    for name in "abcd":
        add(workspace, name, ERRORS)
    store(workspace, series([]), site=replace(SITE, name="empty"))
    skill = overall(Tempcast().verify(all_sites=True), "skill")
    assert skill.loc["(pooled)", ["low", "high"]].tolist() == skill.loc["a", ["low", "high"]].tolist()
    text = " ".join(cli("verify", "--all-sites").stdout.split())
    assert "empty has no live forecasts yet" in text
    assert "4 sites together: Live forecasts issued from 2024-01-04 to 2024-03-13. auto - Off by" in text
    assert "either --site or --all-sites" in cli("verify", "--all-sites", "--site", "a", code=2).stderr
    assert "None of the sites has live" in cli("verify", "--all-sites", "--model", "dual", code=1).stderr


@pytest.mark.parametrize("month", ["2018-02", "2024-02", "2024-06"])  # the first is exactly four of our weeks
def test_one_calendar_month_gives_a_verdict(workspace, cli, month):
    first = hour(f"{month}-01")
    truth, issued = series(daily_cycle(80), first - 240), first - 234 + 24 * np.arange(70)
    store(
        workspace, truth, off_by(ERRORS, truth, issued, kind="live", persistence=truth.t2m_at(valid_hours(issued)) + 3)
    )
    assert "Better than persistence" in cli("verify", "--from", f"{month}-01", "--to", f"{month}-28").stdout
