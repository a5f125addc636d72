"""A record in which the main model comes to forecast every hour, while another still forecasts once a day."""

from dataclasses import replace

import numpy as np
import pytest

from tempcast import Tempcast
from tempcast.jobs.verify import recent_record
from tempcast.store import forecasts
from tests.verification.made_up import SITE, START, daily_cycle, off_by, series, store

DAYS = 42
TRUTH = series(daily_cycle(DAYS + 4, mean=4))  # a frost of -1 °C every night
DAILY = START + 9 + 24 * np.arange(DAYS)
HOURLY = np.union1d(DAILY, np.arange(START + 24 * 28, START + 24 * DAYS))
ERRORS = np.random.default_rng(0).uniform(2, 3, DAYS).round(2)


def run(issued, model="auto"):
    """Too warm to warn of the frost until noon, and exact from then on."""
    error = np.where(issued % 24 < 12, ERRORS[(issued - START) // 24], 0)
    return off_by(error[:, None], TRUTH, issued, model=model, kind="live")


def own(table, model="auto"):
    return table.query("model == @model and versus.isna()").drop(columns=["site", "model"]).reset_index(drop=True)


def test_a_model_that_is_just_as_good_scores_just_as_well_though_it_forecasts_less_often(workspace, monkeypatch):
    store(workspace, TRUTH, run(HOURLY), run(DAILY, "dual"))
    read, load = [], forecasts.load_many
    monkeypatch.setattr(forecasts, "load_many", lambda *arguments: read.extend(arguments[-1]) or load(*arguments))
    table = Tempcast().verify()
    assert own(table).equals(own(table, "dual"))
    skill = table.query("score == 'skill' and by == 'all'")
    assert skill[["value", "count"]].to_numpy().tolist() == [[0, DAYS * 48]] * 2
    assert len(set(read)) == 2 * DAYS


def test_alone_it_is_scored_in_the_morning_and_says_so(workspace, cli, travel):
    site = store(workspace, TRUTH, run(HOURLY), site=replace(SITE, zone="Etc/GMT+3"))  # 09:00 UTC is 06:00
    store(workspace, TRUTH, run(DAILY), site=replace(site, name="daily", id=0))
    hourly, daily = (own(Tempcast().verify(site=name, end="2024-02-14")) for name in ("orchard", "daily"))
    misses = "subject == 'frost' and ahead == 1 and by == 'all' and score == 'misses'"
    assert hourly.query(misses).value.item() == daily.query(misses).value.item() == DAYS
    assert "--every-forecast` also counts the other 319" in " ".join(cli("verify", "--site", "orchard").stdout.split())
    assert Tempcast().verify(site="orchard", every_forecast=True).query(misses).value.item() == 28
    travel.move_to(int(START + 24 * DAYS) * 3600)
    assert recent_record(workspace, site, "auto").hours == (DAYS + 3) * 48


def test_a_look_at_another_model_is_compared_but_leaves_the_main_scores_alone(workspace):
    site = store(workspace, TRUTH, run(HOURLY), run(DAILY, "local"), run(DAILY, "persistence"))
    before = own(Tempcast().verify())
    store(workspace, TRUTH, run(DAILY[-5:] + 6, "dual"), site=site)
    table = Tempcast().verify()
    assert own(table).equals(before)
    pairs = table.query("score == 'own_rmse' and by == 'all' and (model == 'dual' or versus == 'dual')")
    assert pairs[["value", "count"]].to_numpy().tolist() == [[0, 5 * 48]] * 2


def test_bad_hours_that_do_not_count_are_no_drift(workspace, cli):
    error = np.where(np.isin(HOURLY, DAILY), 1, 5)[:, None]
    store(workspace, TRUTH, off_by(error, TRUTH, HOURLY, kind="live"), run(DAILY, "dual"))
    assert "drifted" not in cli("verify").stdout
    assert Tempcast().verify().query("model == 'auto' and score == 'mae'").value.iloc[0] == pytest.approx(1)


@pytest.mark.parametrize("reading_age", [0, 3])
def test_a_revision_made_minutes_later_is_no_advantage(workspace, reading_age):
    """The other model starts from the last reading. Ten minutes after each of its rounds, ours learns the truth."""
    other = off_by(1, TRUTH, DAILY - reading_age, model="local", kind="live")
    site = store(workspace, TRUTH, replace(other, made_at=DAILY * 3600))
    ours, revised = (
        off_by(np.where(np.isin(HOURLY, DAILY), 1, 5)[:, None], TRUTH, HOURLY, kind="live"),
        off_by(0, TRUTH, DAILY[28:], kind="live"),
    )
    forecasts.replace_backtest(workspace.db, site, ours.run, [ours, replace(revised, made_at=revised.made_at + 600)])
    table = Tempcast().verify().query("subject == 'hourly' and by == 'all'")
    assert table.query("score == 'mae'").value.tolist() == [1, 1]
    assert (
        table.query("score == 'skill'")[["value", "count"]].to_numpy().tolist() == [[0, DAYS * (48 - reading_age)]] * 2
    )
