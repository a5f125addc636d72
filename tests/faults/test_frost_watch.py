"""Real frost nights with `hourly` every ten minutes. `pytest -m long -s` replays more of them."""

from datetime import UTC, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

from tempcast.core.periods import LOW
from tests.faults.replaying import RealSite

TEN_MINUTES = timedelta(minutes=10)


def watch(site, cli, receiver, evening, dies_at=None, code=0):
    """Each alert's title with the time of its run, from noon's `daily` to the end of the night."""
    run = datetime.combine(evening, time(12), site.clock).astimezone(UTC)
    site.move_to(run)
    cli("daily", "--offline", "--no-pages", code=code)
    told = [(run, title) for title in receiver.titles()]
    run += timedelta(hours=6)
    while (run := run + TEN_MINUTES) < datetime.combine(evening + timedelta(1), time(8), site.clock):
        site.move_to(run, readings=not (dies_at and run > dies_at))
        receiver.messages.clear()
        cli("hourly", "--offline", "--quiet", code=code)
        told += [(run, title) for title in receiver.titles()]
    receiver.messages.clear()
    return told


def crossing(site, evening):
    """The first reading of a night that begins above the threshold, and falls to it."""
    noon = int(datetime.combine(evening, time(12), site.clock).timestamp()) // 3600
    [start] = LOW.starts(noon, noon + 23, site.site.solar_offset)
    hours = np.arange(start - 5, start + LOW.length - 1)
    frozen = hours[site.history.t2m_at(hours) <= site.frost]
    return datetime.fromtimestamp(frozen[0] * 3600, UTC) if len(frozen) and frozen[0] > start else None


def measured(told):
    return [run for run, title in told if title.startswith("Frost measured")]


def test_the_alarm_goes_out_once_in_the_first_run_though_the_broker_is_dead_and_the_clocks_change(
    workspace, shared, travel, cli, receiver, dead_url, monkeypatch
):
    monkeypatch.setenv("TEMPCAST_MQTT_URL", dead_url.replace("http", "mqtt"))
    site, evening = RealSite(workspace, shared, travel, "new_york", "2024-11-02"), datetime(2024, 11, 2).date()
    site.frost = 6.5
    cli("sites", "set", "--frost", site.frost)
    assert measured(watch(site, cli, receiver, evening, code=1)) == [crossing(site, evening)]


@pytest.mark.long
def test_every_first_frost_of_a_winter(workspace, shared, travel, cli, receiver):
    site = RealSite(workspace, shared, travel, "new_york", "2024-11-25")
    evenings = [day for day in pd.date_range("2024-11-25", "2025-02-23").date if crossing(site, day)]
    cli("sites", "set", "--crop", "apple", "--stage", "full-bloom")  # so that a freeze holds back no alarm
    cli("sites", "set", "--frost", site.frost)
    for evening in evenings[:-1]:
        assert measured(watch(site, cli, receiver, evening)) == [crossing(site, evening)], evening

    died = datetime.combine(evenings[-1], time(18, 30), site.clock)
    told = watch(site, cli, receiver, evenings[-1], dies_at=died)
    assert any("Frost risk" in title and " tonight" in title for _, title in told)
    silence = next(run for run, title in told if "silent" in title)
    print(f"\n{len(evenings) - 1} alarms in the first run; a dead sensor was reported after {silence - died}")
    assert silence - died <= timedelta(hours=3)
