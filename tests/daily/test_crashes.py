"""Kills at random moments, and a full disk. KILLS=50 in the environment runs the long version."""

import os
import random
import resource
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.loggers import LATITUDE, LONGITUDE, log, program, query, stored_forecasts

KILLS = int(os.environ.get("KILLS", 8))
PLACE = ["--lat", str(LATITUDE), "--lon", str(LONGITUDE)]
STEPS = [
    ["fetch", "--site", "fetched", *PLACE, "--from", "2025-12-25"],
    ["import", "logger.csv", "--site", "logged", *PLACE],
    ["train", "--site", "fetched", "--model", "auto", "--model", "persistence"],
    ["daily"],
]

pytestmark = pytest.mark.usefixtures("now", "open_meteo")


def contents(folder):
    """What a finished step has stored, apart from its bookkeeping."""
    store = folder / "store.db"
    assert query("PRAGMA integrity_check", store) == [("ok",)]
    assert not query("PRAGMA foreign_key_check", store)
    if not query("SELECT * FROM sqlite_master", store):
        return set()
    return {
        *query("SELECT name, source FROM sites", store),
        *query("SELECT * FROM history", store),
        *query("SELECT * FROM guidance", store),
        *query("SELECT site_id, model, arrays FROM weights JOIN versions ON id = version_id", store),
        *stored_forecasts(store),
        *(path.name for path in folder.glob("store-reports/[!.]*")),
    }


def start(step, folder, **options):
    command = program(*step, "--db", folder / "store.db")
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def wait_for_the_store(process, folder):
    """A kill during start-up would prove nothing."""
    while process.poll() is None and not (folder / "store.db-wal").exists():
        time.sleep(0.002)


@pytest.fixture
def stages(shared, monkeypatch):
    """For each step: the folder before it, the folder after it, and how long it had the store open."""
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ecmwf_ifs025")
    log(shared, "logger.csv", days=25)
    before, stages = Path("empty"), []
    before.mkdir()
    for step in STEPS:
        after = shutil.copytree(before, Path(f"after {step[0]}"))
        with start(step, after) as process:
            wait_for_the_store(process, after)
            began = time.monotonic()
            assert process.wait(300) == 0, process.stderr.read()
        stages.append((step, before, after, time.monotonic() - began))
        before = after
    return stages


def test_after_a_kill_or_a_full_disk_nothing_is_lost_and_the_next_run_finishes(cli, open_meteo, stages):
    def check(step, before, after, folder):
        assert contents(before) <= contents(folder) <= contents(after)
        cli(*step, "--db", folder / "store.db")
        assert contents(folder) == contents(after)
        shutil.rmtree(folder)
        open_meteo._charged.clear()  # on the stopped clock, the minute's quota would never come back

    chance, killed = random.Random(0), 0
    while killed < KILLS:
        step, before, after, seconds = stages[killed % len(stages)]
        folder = shutil.copytree(before, Path("killed"))
        with start(step, folder) as process:
            wait_for_the_store(process, folder)
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, seconds))
            process.kill()
        killed += process.returncode < 0
        check(step, before, after, folder)

    for step, before, after, _ in stages:
        folder = shutil.copytree(before, Path("full"))
        # No file may grow past this, and writes then fail much as they do on a full disk.
        with start(
            step, folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (36_000, 36_000))
        ) as full:
            said = full.stderr.read()
        assert full.returncode == 1 and "free space" in said and "Traceback" not in said, said
        check(step, before, after, folder)
