"""What format 1 kept about fetches, as it wrote it. The clock starts at 2026-03-10 06:20 UTC."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tempcast.archive.workspace import open_workspace
from tempcast.core.station import Station
from tempcast.settings import load_settings
from tempcast.sources.open_meteo import CREDIT, TERMS
from tempcast.sources.open_meteo.client import FREE_TIER
from tempcast.store import credits, fetching
from tests.data import hour

NOW = hour("2026-03-10T06:00Z")
HEATHROW = ["EGLL", "London", 51.48, -0.46, None, "GB", "1948-12-01"]
HISTORY = {"wanted": [[NOW - 900, NOW]], "held": [[NOW - 900, NOW - 48]], "station": HEATHROW}
QUEUED = {"job": {"id": "j1", "start": 1, "end": 2}}
MEMOS = [
    (1, "fetch history", HISTORY),
    (1, "fetch prompt series", {"held": [[NOW - 5000, NOW - 5000], [NOW - 900, NOW - 48]]}),
    (1, "fetch current guidance", {"cmc_gem_gdps": "0123456789abcdef"}),
    (1, "fetch past guidance", {"cmc_gem_gdps": [[NOW - 900, NOW - 48]], "nonesuch failed": NOW}),
    (None, "fetches without history", {"cds farm 44.0 20.0": QUEUED, "cds done 1.0 2.0": None}),
    (None, "open-meteo quota", {"day": [(NOW + 18) * 3600, 1234.5], "hour": [NOW * 3600, 99]}),
    (None, "stations", {"listed": NOW - 100, "rows": [HEATHROW]}),
    (None, "station calls", {"last": 1.5}),
    (None, "terms shown", {TERMS: True}),
]


@pytest.fixture
def migrated(travel, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    with closing(sqlite3.connect("store.db")) as db, db:
        db.executemany("INSERT INTO memos VALUES (?, ?, ?)", [(*key, json.dumps(memo)) for *key, memo in MEMOS])
        prompt = zip([NOW - 5000, *range(NOW - 900, NOW - 800), *range(NOW - 790, NOW)])
        db.executemany("INSERT INTO history VALUES (1, 1, ?, 5, 0, 0, 0, 0, 0, 0, 0)", prompt)
    with open_workspace(load_settings()) as workspace:
        yield workspace


def test_fetches_carry_on_where_they_stopped(migrated):
    assert fetching.cursor(migrated.db, 1, "history").items() >= HISTORY.items()
    past = fetching.cursor(migrated.db, 1, "guidance from previous-runs")
    assert past == {"cmc_gem_gdps": {"wanted": [[NOW - 900, NOW - 48]]}}
    assert fetching.cursor(migrated.db, None, "cds farm 44.0 20.0") == QUEUED
    assert fetching.cursor(migrated.db, None, "cds done 1.0 2.0") == {}


def test_a_hole_is_found_but_not_the_time_between_two_fetches(migrated):
    assert fetching.cursor(migrated.db, 1, "prompt series")["holes"] == [[NOW - 800, NOW - 791, NOW - 1, NOW - 1]]


def test_the_quota_the_stations_and_the_terms_are_remembered(migrated):
    shared = fetching.SharedInStore(migrated.db)
    assert (FREE_TIER.left(shared, "day"), FREE_TIER.left(shared, "hour")) == (10_000 - 1234.5, 5_000)
    assert shared.stations(list) == [Station(*HEATHROW)]
    assert not credits.mark_shown(migrated.db, TERMS) and credits.mark_shown(migrated.db, "Other terms.")
    assert CREDIT in credits.of(migrated.db, migrated.site())
