"""A winter of `daily` at 06:00 and 18:00 on real data. `pytest -m long -s` replays the whole of it."""

import re
from collections import defaultdict
from datetime import datetime, time, timedelta

import pandas as pd
import pytest

from tempcast import Tempcast
from tests.faults.frosty import page
from tests.faults.replaying import RealSite
from tests.loggers import query

LOW_AND_CHANCE = r"(-?\d+\.\d) °C.*?([<>]?\d+%)"


@pytest.mark.parametrize(
    ("name", "first_day", "days"),
    [
        ("new_york", "2025-01-04", 8),
        pytest.param("new_york", "2024-11-15", 100, marks=pytest.mark.long),
        pytest.param("budva", "2024-11-15", 100, marks=pytest.mark.long),
    ],
)
def test_a_season(workspace, shared, travel, cli, receiver, name, first_day, days):
    site = RealSite(workspace, shared, travel, name, first_day)
    at_risk, sent, last_word = set(), defaultdict(list), {}
    for day in pd.date_range(first_day, periods=days).date:
        for hour in (6, 18):
            site.move_to(datetime.combine(day, time(hour, 0, 20), site.clock))
            receiver.messages.clear()
            mail = cli("daily", "--offline").stdout
            tonight, titles = site.document()["next_low"], receiver.titles()
            check_that_all_agree(site, tonight, mail, titles)
            nights = [re.search(r" at \S+ (.*?):", title)[1] for title in titles if ":" in title]
            assert len(nights) == len(set(nights)), "two messages about one night"
            sent[day] += titles
            at_risk |= {day} if tonight["alert"] else set()
            last_word[day] = tonight
            if hour == 18:
                travel.shift(600)
                cli("daily", "--offline", "--no-pages")
                assert receiver.titles() == titles, "a rerun repeated itself"

    assert at_risk and not [day for day in at_risk if not any(" tonight: " in title for title in sent[day])]
    freeze = [day for day in last_word if is_routine(day, last_word)]
    assert freeze and max(len([title for title in sent[day] if ":" in title]) for day in freeze) == 1
    count = sum(map(len, sent.values()))
    print(f"\n{name}: {len(at_risk)} nights at risk, {count} messages, {len(freeze)} days inside a freeze")


def check_that_all_agree(site, tonight, mail, titles):
    name = site.site.name
    texts = [
        mail.partition("Tonight's low")[2],
        page(name).partition("Tonight's low")[2],
        page("index").partition("Tonight")[2],
        *(title.partition("low ")[2] for title in titles if " tonight: " in title),
    ]
    [(low, chance)] = {re.search(LOW_AND_CHANCE, text.replace("&lt;", "<")).groups() for text in texts}
    assert float(low) == pytest.approx(tonight["t2m"], abs=0.051)
    assert float(chance.strip("<>%")) == pytest.approx(100 * tonight["chance"], abs=1 if chance[0] in "<>" else 0.56)
    [row] = Tempcast().peaks(offline=True).query("name == 'tonight'").itertuples()
    assert (row.t2m, row.chance) == (tonight["t2m"], tonight["chance"])
    served = query(
        f"""SELECT t2m, chance FROM highs_and_lows WHERE model = 'auto' AND "end" = '{tonight["end"]}'
        AND made_at = (SELECT made_at FROM served_forecasts) AND kind = 'low'"""
    )
    assert served == [pytest.approx((tonight["t2m"], tonight["chance"]), abs=0.001)]


def is_routine(day, last_word):
    """After three nights at 90% or more, and well short of 3 °C colder than those."""
    before = [last_word.get(day - timedelta(back)) for back in (1, 2, 3)]
    frozen = all(night and night["chance"] >= 0.9 for night in before)
    return frozen and last_word[day]["t2m"] > min(night["t2m"] for night in before) - 1
