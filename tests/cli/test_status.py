import json
from datetime import timedelta

import pytest
import time_machine

from tests.loggers import NOW, add_site, log


@pytest.fixture(autouse=True)
def now(cli, shared):
    with time_machine.travel(NOW.timestamp(), tick=False) as traveller:
        add_site(cli, shared, days=40)
        yield traveller


def stale(cli):
    [row] = json.loads(cli("status", "--format", "json", code=1).stdout)
    return row["stale"]


def test_each_kind_of_staleness_is_named_in_its_time(cli, now):
    assert stale(cli) == "models forecast"
    cli("forecast", "--offline")
    now.shift(timedelta(hours=29))
    assert cli("status", "--format", "csv").stdout.splitlines()[1] == (
        "orchard,2026-01-20T18:00:00Z,,2026-01-20T18:00:00Z,2026-01-20T18:20:00Z,ok,,0.0,29.3,"
    )
    assert "2026-01-20 12:20" in cli("status").stdout
    now.shift(timedelta(hours=2))
    assert stale(cli) == "forecast"
    now.shift(timedelta(hours=24))
    assert stale(cli) == "readings forecast"


def test_a_model_weeks_behind_the_readings_is_stale(cli):
    cli("train", "--until", "2025-12-28")
    cli("forecast", "--offline")
    assert stale(cli) == "models"


def test_a_fresh_reference_does_not_hide_that_the_main_model_has_stopped(cli, shared, now):
    cli("forecast", "--offline")
    now.shift(timedelta(2))
    cli("import", log(shared, "new.csv", end=NOW + timedelta(2), days=2))
    cli("forecast", "--offline", "--model", "persistence")
    assert stale(cli) == "forecast"


def test_an_empty_store_is_not_healthy(cli):
    assert "no sites yet" in cli("status", "--db", "mistyped.db", code=1).stderr
