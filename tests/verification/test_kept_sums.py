"""A page is drawn from stored sums, and must still say what `verify` says."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tempcast import Tempcast
from tempcast.archive.workspace import Workspace
from tempcast.core.rival import RivalForecasts
from tempcast.core.summary import Summary
from tempcast.jobs.verify import review
from tempcast.store import forecasts, history, rivals, sites
from tempcast.verification.table import tabulate
from tests.verification.made_up import SITE, START, card_of, daily_cycle, off_by, series, store

DAYS = 260
RANDOM = np.random.default_rng(0)
TEMPERATURES = daily_cycle(DAYS, mean=6) + RANDOM.normal(size=DAYS * 24).round(1)
TEMPERATURES[[500, *range(3000, 3100)]] = np.nan
TRUTH = series(TEMPERATURES, provisional=np.arange(DAYS * 24) // 24 == 30)
ISSUED = START + 6 + 12 * np.arange(2 * DAYS - 4)
RUN = off_by(RANDOM.normal(size=(len(ISSUED), 48)), series(np.nan_to_num(TEMPERATURES)), ISSUED, kind="live")


def from_page(workspace):
    site = workspace.site()
    return tabulate((site.name, card) for card in review(workspace, site, keep=True).verification.cards)


@pytest.fixture
def site(workspace):
    site = store(workspace, TRUTH, RUN)
    review(workspace, site, keep=True)
    return site


def test_stretches_add_up_to_the_scores_of_the_whole(site, workspace):
    truth = workspace.record(site).truth
    whole = tabulate((site.name, card_of(RUN, truth, provisional=part)) for part in (False, True))
    pd.testing.assert_frame_equal(from_page(workspace), whole, atol=2e-6)


def test_only_the_last_weeks_are_read_again(site, workspace, monkeypatch):
    starts, record = [], Workspace.record
    monkeypatch.setattr(Workspace, "record", lambda *arguments: starts.append(arguments[2]) or record(*arguments))
    changes = workspace.db.total_changes
    review(workspace, site, keep=True)
    assert len(starts) == 1
    assert starts[0] > TRUTH.end - 26 * 24
    assert workspace.db.total_changes == changes


def test_the_page_follows_a_growing_record_in_a_few_rows(workspace):
    site = store(workspace, TRUTH.until(START + 24 * 150))
    for before, now in pairwise([START, *range(START + 24 * 150, TRUTH.end, 24 * 17)]):
        history.save(workspace.db, site, TRUTH.until(now))
        for row in range(*np.searchsorted(ISSUED, [before, now])):
            forecasts.save(workspace.db, site, RUN[row : row + 1], Summary())
        page = from_page(workspace)
    assert page.equals(Tempcast().verify())
    assert workspace.db.execute("SELECT count(*) FROM tallies WHERE topic = 'live'").fetchone()[0] <= 2 + 6 + 3


def _rival(db, site):
    valid = START + np.arange(2000)
    values = np.column_stack([np.full(2000, 5.0), np.full((2000, 11), np.nan)])
    rivals.save(db, rivals.find_or_add(db, site, "vendor"), RivalForecasts((valid - 60) * 3600, valid, values))


CHANGES = {
    "corrected": lambda db, site: history.save(db, site, series(TEMPERATURES[100:105] + 1, START + 100)),
    "filled": lambda db, site: history.save(db, site, series(daily_cycle(2, mean=6), START + 3000)),
    "final": lambda db, site: history.save(db, site, series(TEMPERATURES[720:744], START + 720)),
    "deleted": lambda db, site: db.execute("DELETE FROM history WHERE hour = ?", [START + 60]),
    "excluded": lambda db, site: sites.save(db, replace(site, excluded=((START + 100, START + 200),))),
    "alert chance": lambda db, site: sites.save(
        db, replace(site, thresholds=replace(SITE.thresholds, alert_chance=0.8))
    ),
    "replayed": lambda db, site: forecasts.replace_backtest(db, site, RUN.run, [replace(RUN, t2m=RUN.t2m + 1)]),
    "rival": _rival,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_long_ago_reaches_the_page(site, workspace, change):
    before = from_page(workspace)
    CHANGES[change](workspace.db, site)
    after = from_page(workspace)
    assert not after.equals(before)
    assert after.equals(Tempcast().verify())


def test_the_history_is_described_as_a_whole(site, workspace):
    description, known = review(workspace, site).description, workspace.record(site).truth["t2m"]
    assert (description.known, description.hours, description.provisional) == (np.isfinite(known).sum(), DAYS * 24, 24)
    assert (description.lowest, description.highest) == (np.nanmin(known), np.nanmax(known))
    assert description.longest_gaps[0] == (START + 3000, 100)
    assert description.seasons[0] == pytest.approx(np.nanpercentile(known[: 28 * 24], [10, 50, 90]), abs=0.2)
    parts = np.split(known, description.edges[1:-1] - START)
    assert description.missing == pytest.approx([np.isnan(part).mean() for part in parts])


def test_the_last_nights_show_the_frosts_that_were_caught_and_missed(workspace):
    lows, chances = np.array([-3, -1, 0.1, 4]), np.array([0.9, 0.29, 0.6, 0.05])
    truth = series(np.repeat([5, *lows], 24) + np.tile(np.linspace(0, 0.23, 24), 5), START - 5)
    run = off_by(1, truth, START + 12 + 24 * np.arange(4), hours=24, kind="live")
    run.extremes["chance"] = chances
    nights = review(workspace, store(workspace, truth, run)).latest.outcomes("low")
    assert [night.result for night in nights] == ["hit", "miss", "false alarm", "quiet"]
    assert [(night.observed, night.t2m) for night in nights] == [(low, low + 1) for low in lows]
