"""The manual's commands and examples, really run against the stand-ins.

Each example starts afresh, at 2026-03-10 06:20 UTC. One that creates a site starts with no store. Any other starts with
the site `orchard`: 20 days of imported readings if it imports or watches files, and otherwise five fetched months with
a backtest and a live forecast. Input files are made up from their names.
"""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from distributed import LocalCluster

from tempcast.cli.app import COMMANDS
from tempcast.core import clock
from tempcast.settings import Settings
from tempcast.testing.weather import made_up_record, write_tables
from tests import grids
from tests.data import hour
from tests.project.manual import PAGES, ROOT, blocks, examples, names_in_prose
from tests.standins import cds
from tests.standins.home_assistant import HomeAssistant
from tests.standins.iem import Airport

NOT_RUN = {
    "--install-completion": "it edits the start-up file of your shell",
    "forecast --model analog": "test_installing.py installs that plugin and runs it",
    "fetch --source NAME": "NAME stands for the reader's own plugin",
}
EXAMPLES = [each for page in PAGES for each in examples(page) if shlex.join(each.commands[0]) not in NOT_RUN]
WORDS_THAT_CREATE_A_SITE = {"--lat", "--place", "--station", "--entity", "add"}
WORDS_FOR_A_THERMOMETER = {"import", "watch"}


@pytest.fixture
def services(open_meteo, iem, receiver, monkeypatch):
    """Every service that the manual mentions, with the places that it names. Downloads are kept short."""
    open_meteo.places += [
        {"name": "Paris", "admin1": "Texas", "country": "United States", "latitude": 33.66, "longitude": -95.56},
        {"name": "Chicago", "latitude": 41.85, "longitude": -87.65},
    ]
    iem.airports.append(Airport("EGLL", "London Heathrow", 51.4785, -0.4614, 24, "GB", minute=50))
    monkeypatch.setattr("tempcast.sources.spans.DEFAULT_START", hour("2026-02-10"))
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    # The clock must tick, or Dask waits for ever.
    with time_machine.travel(datetime(2026, 3, 10, 6, 20, tzinfo=UTC)), cds.serving() as copernicus:
        monkeypatch.setenv("TEMPCAST_CDS_URL", copernicus.url)
        monkeypatch.setenv("CDSAPI_KEY", cds.KEY)
        with HomeAssistant() as home:
            home.install(monkeypatch).add("sensor.orchard_temperature", [(clock.now() - 7200, 3.5)])
            yield


@pytest.fixture
def orchard(services, cli, tmp_path_factory):
    """Puts the store with `orchard` in place. It is made once, and copied after that."""
    kept = tmp_path_factory.getbasetemp() / "manual.db"

    def put_in_place():
        if kept.exists():
            shutil.copy(kept, "store.db")
            return
        cli("fetch", "--site", "orchard", "--lat", 44.02, "--lon", 20.01, "--from", "2025-10-15")
        cli("backtest", "--from", "2026-02-20")
        cli("forecast")
        shutil.copy("store.db", kept)

    return put_in_place


def readings():
    """A logger's file that ends now."""
    history = made_up_record(20, start=clock.current_hour() - 20 * 24, guided=False).history
    rows = (f"{clock.iso(at)},{history['t2m'][at - history.start]:.1f}\n" for at in history.observed)
    return "time,temperature (°C)\n" + "".join(rows)


def write_file(name):
    """Make up the input file that the manual calls `name`, or one that matches it."""
    path = Path(name.replace("*", "1"))
    path.parent.mkdir(exist_ok=True)
    if path.name == "sites.csv":
        path.write_text(blocks(ROOT / "docs" / "daily.md", "csv")[0], "utf-8")
    elif path.name == "vendor.csv":
        path.write_text(blocks(ROOT / "docs" / "rivals.md", "csv")[0], "utf-8")
    elif path.suffix == ".csv":
        path.write_text(readings(), "utf-8")
    elif path.suffix == ".grib":
        grids.grib(path, *(grids.message("t2m", f"2026-01-01T{at:02}:00", 270 + at) for at in range(24)))
    elif path.suffix == ".zip":
        series = grids.dataset("2026-01-01", [44.0], [20.0], t2m=range(270, 294))
        grids.zipped(path, {"series.nc": grids.saved(series, Path("series.nc")).read_bytes()})
    return path


def prepared(words, stack):
    """The documented arguments, with their files made, a cluster on this machine, and no long training."""
    for before, word in zip(["", *words], words, strict=False):
        if before == "--scheduler":
            on_loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
            yield stack.enter_context(LocalCluster(n_workers=1, processes=False, **on_loopback)).scheduler_address
        elif "://" in word:
            pytest.fail(f"{word} needs a stand-in")
        elif before != "--out" and word.endswith((".csv", ".grib", ".zip")):
            yield write_file(word)
        elif word == "recipe=paper":
            yield from (word, "--set", "epochs=1")  # instead of 150
        else:
            yield word


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.place)
def test_the_commands_run(example, orchard, cli):
    if WORDS_THAT_CREATE_A_SITE.isdisjoint(example.commands[0]):
        if any(WORDS_FOR_A_THERMOMETER.intersection(words) for words in example.commands):
            cli("import", write_file("first.csv"), "--site", "orchard", "--lat", 44.02, "--lon", 20.01)
        else:
            orchard()
    for words in example.commands:
        with ExitStack() as stack:
            try:
                cli(*prepared(words, stack), input=readings() if "-" in words else "y\n")
            except AssertionError as error:
                failure = f"{example.place}: `tempcast {shlex.join(words)}` failed.\n{error}"
                raise pytest.fail.Exception(failure, pytrace=False) from None


def test_the_python_in_getting_started_runs(orchard):
    orchard()
    results = {}
    for block in blocks(ROOT / "docs" / "getting-started.md", "python"):
        exec(block, results)
    assert 0 <= results["chance_of_a_cold_spell"] <= 1
    assert len(results["hours"]) == 24
    assert set(results["nights"].query("kind == 'low'").threshold) == {-2}
    assert "season" in set(results["scores"].by)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_named_exists_and_every_link_leads_somewhere(page, cli):
    for name in names_in_prose(page):
        cli(*name, "--help")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_every_command_and_setting_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert not [name for name in COMMANDS if f" {name}" not in manual]
    assert not [name for name in {*Settings.__struct_fields__} - {"config"} if f"`{name}`" not in manual]


def test_the_python_example_runs(tmp_path):
    history, _ = write_tables(made_up_record(60), tmp_path)
    script = ROOT / "examples" / "compare_models.py"
    printed = subprocess.run([sys.executable, script, history, "50", "0"], capture_output=True, text=True, check=True)
    auto, persistence = (float(line.split()[-1]) for line in printed.stdout.splitlines()[-2:])
    assert auto < persistence
