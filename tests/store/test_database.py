import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tempcast.core import clock
from tempcast.core.history import History
from tempcast.core.site import Site
from tempcast.store import history, sites
from tempcast.store.database import transaction
from tempcast.store.history import Saved
from tempcast.store.migrations import STEPS


def series(start, **columns):
    arrays = {name: np.array(values, float) for name, values in columns.items()}
    return History.of(start + np.arange(len(next(iter(arrays.values())))), arrays)


@pytest.fixture
def site(workspace):
    return sites.save(workspace.db, Site("here", 50, 0))


def test_a_new_store_has_wal_and_the_newest_format(workspace):
    assert workspace.db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert workspace.db.execute("PRAGMA user_version").fetchone() == (len(STEPS),)


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "has format 99"), ("PRAGMA application_id = 7", "another program's database")],
)
def test_a_newer_or_foreign_store_is_refused_untouched(cli, tmp_path, statement, message):
    cli("sites")
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        connection.execute(statement)
    before = (tmp_path / "store.db").read_bytes()
    assert message in cli("sites", code=1).stderr
    assert (tmp_path / "store.db").read_bytes() == before


@pytest.mark.parametrize("damage", [lambda _: b"time,t2m\n" * 999, lambda good: good[:6000]])
def test_a_corrupt_store_is_named_and_left_alone(cli, tmp_path, damage):
    cli("sites")
    store = tmp_path / "store.db"
    store.write_bytes(damaged := damage(store.read_bytes()))
    assert "corrupt" in cli("forecast", "--offline", code=1).stderr
    assert store.read_bytes() == damaged


def test_a_write_waits_for_another_process(workspace, site):
    with closing(sqlite3.connect(workspace.settings.db, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        other.execute("UPDATE sites SET elevation = 5")
        release = threading.Timer(2, other.commit)
        release.start()
        assert history.save(workspace.db, site, series(0, t2m=[1, 2])) == Saved(added=2)
        release.join()
    assert workspace.site().elevation == 5


def test_a_failed_transaction_leaves_nothing(workspace, site):
    with pytest.raises(KeyboardInterrupt), transaction(workspace.db):
        history.save(workspace.db, site, series(0, t2m=[1, 2]))
        raise KeyboardInterrupt
    assert not len(history.load(workspace.db, site))


def test_the_newest_value_wins_the_old_is_kept_and_a_gap_erases_nothing(workspace, site):
    history.save(workspace.db, site, series(0, t2m=[1, 2, 3]))
    assert history.save(workspace.db, site, series(1, t2m=[np.nan, 9, 4], sp=[990, np.nan, np.nan])) == Saved(2, 1)
    stored = history.load(workspace.db, site)
    assert_array_equal(stored["t2m"], [1, 2, 9, 4])
    assert stored["sp"][1] == 990
    assert workspace.db.execute("SELECT hour, variable, value FROM replaced").fetchall() == [(2, "t2m", 3)]


def test_hours_after_now_are_not_history(workspace, site, travel):
    history.save(workspace.db, site, series(clock.current_hour() - 1, t2m=[1, 2, 3, 4]))
    assert_array_equal(history.load(workspace.db, site)["t2m"], [1, 2])
