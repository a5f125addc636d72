"""The rules for when to alert, on forecasts that are written by hand."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.periods import HIGH, LOW
from tempcast.core.site import Site
from tempcast.core.situation import Reading
from tempcast.core.summary import Issued, Peak, Summary
from tempcast.engine.alerting import due_alerts
from tempcast.engine.situating import situate
from tests.verification.made_up import made_up

SITE = Site("orchard", 40.8, -74, "America/New_York")
FORECAST = made_up([0], np.zeros((1, 48)), kind="live")


def instant(day, time, site=SITE):
    return int(datetime.fromisoformat(f"2026-03-{day:02}T{time}").replace(tzinfo=ZoneInfo(site.zone)).timestamp())


class Phone:
    """Remembers what it was told about the night that ends on 8 March, when the clocks go forward."""

    def __init__(self, period=LOW, spell=None):
        self.period, self.spell, self.told = period, spell, {}
        self.end = instant(8, "09:00" if period is LOW else "20:00") // 3600

    def run(self, day, time, t2m, chance, readings=()):
        threshold, start = SITE.thresholds.of(self.period), self.end + 1 - self.period.length
        peak = Peak(self.period.kind, start, self.end, True, t2m, t2m - 1, t2m + 1, start, threshold, chance, None, 1)
        now = situate(SITE, instant(day, time), Issued(SITE, FORECAST, Summary((peak,))), readings, {})
        alerts = due_alerts(now, self.told, lambda prospect: self.spell)
        self.told |= {(each.prospect.period.kind, each.prospect.end): each.told for each in alerts}
        return " ".join(each.reason.name for each in alerts)


def test_a_night_from_its_warning_to_its_morning():
    phone = Phone()
    for day, time, t2m, chance, expected in (
        (5, "18:00", -2, 0.9, ""),  # over 48 hours ahead
        (6, "06:00", 1, 0.29, ""),
        (6, "18:00", 0.5, 0.3, "WARNING"),
        (7, "04:50", 0.5, 0.3, ""),
        (7, "05:00", 0.5, 0.3, "REMINDER"),
        (7, "09:00", -1.4, 0.59, ""),
        (7, "10:00", -1.4, 0.6, "WORSE"),
        (7, "12:00", -1.4, 0.6, "REMINDER"),
        (7, "13:00", -3.4, 0.6, "WORSE"),
        (7, "14:00", 2, 0.15, ""),
        (7, "15:00", 2, 0.14, "ALL_CLEAR"),
        (7, "16:00", 2, 0.01, ""),
        (8, "01:00", 0, 0.5, "WARNING"),
        (8, "03:00", 0, 0.5, ""),
        (8, "08:00", 3, 0.01, ""),  # the sun is up
    ):
        assert phone.run(day, time, t2m, chance) == expected, (day, time)


def test_heat_has_no_afternoon_reminder():
    phone = Phone(HIGH)
    runs = ((7, "18:00"), (8, "00:10"), (8, "06:00"), (8, "13:00"))
    assert [phone.run(*run, 33, 0.8) for run in runs] == ["WARNING", "", "REMINDER", ""]


@pytest.mark.parametrize(("low", "messages"), [(-10.9, 1), (-11, 3)])
def test_a_freeze_brings_one_message_a_day_unless_a_night_is_much_colder(low, messages):
    phone, frost = Phone(spell=-8), [Reading(instant(7, "21:00"), -4, True)]
    runs = [phone.run(7, "06:00", low, 0.99), phone.run(7, "18:00", low, 0.99), phone.run(7, "22:00", low, 0.99, frost)]
    assert runs[0] == "WARNING" and len(list(filter(None, runs))) == messages


def test_the_last_nights_frost_is_not_measured_again_while_it_lingers():
    readings = [Reading(instant(7, f"{hour:02}:00"), -1, True) for hour in range(17)]
    assert Phone().run(7, "16:10", 2, 0.1, readings) == ""
    readings[-2] = Reading(readings[-2].at, 0.5, True)
    assert Phone().run(7, "16:10", 2, 0.1, readings) == "MEASURED"


@given(
    st.integers(0, 10 * 24 * 6),
    st.sampled_from(
        [
            (-74, "America/New_York"),
            (76, "Asia/Shanghai"),
            (-8.5, "Europe/Madrid"),
            (77, "Asia/Kolkata"),
            (-172, "Pacific/Apia"),
        ]
    ),
)
def test_tonight_has_todays_date_from_five_and_yesterdays_before(steps, place):
    site = Site("anywhere", 0, *place)
    now = instant(1, "00:00", site) + 600 * steps
    prospects = situate(site, now, None, (), {}).prospects
    [tonight] = (each for each in prospects if each.period is LOW and each.position == 0)
    local = datetime.fromtimestamp(now, site.clock)
    assert (local.date() - tonight.date).days == (local.hour < 5)
