"""The slim install, in a clean environment. `make test-slim` runs these."""

import os
import shlex
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tempcast.core import clock
from tempcast.testing.weather import made_up_record, write_tables
from tests import grids

ROOT = Path(__file__).parents[2]
SLIM = ROOT / "packaging" / "slim"
PLACE = "--site", "orchard", "--lat", 44.0, "--lon", 20.0

pytestmark = pytest.mark.slim


def run(*command, code=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slim")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin" / "pip", "install", SLIM)
    return folder


@pytest.fixture
def slim(environment):
    return lambda *arguments, code=0: run(environment / "bin" / "tempcast", *arguments, code=code)


@pytest.fixture
def readings(tmp_path):
    return write_tables(made_up_record(45, start=clock.current_hour() - 45 * 24), tmp_path)[0]


def test_it_takes_at_most_500_mb(environment):
    assert int(run("du", "-sk", environment).split()[0]) * 1024 <= 500 * 10**6


def test_a_git_url_gives_the_files_and_commands_of_the_complete_install(tmp_path):
    def contents(source, folder):
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source)
        [path] = folder.glob("*.whl")
        with zipfile.ZipFile(path) as wheel:
            names = [name for name in wheel.namelist() if ".dist-info/" not in name or "entry_points" in name]
            return {name: wheel.read(name) for name in names}

    url = f"git+{ROOT.as_uri()}"
    assert contents(f"{url}#subdirectory=packaging/slim", tmp_path / "slim") == contents(url, tmp_path / "complete")


def test_the_demo_runs(slim):
    assert "Better than persistence" in slim("demo")


def test_the_main_job_runs(slim, readings):
    slim("import", readings, *PLACE)
    assert "Chance of" in slim("forecast", "--offline")
    slim("daily", "--offline")
    slim("report", "--out", "page.html")
    assert "orchard" in Path("page.html").read_text("utf-8")


def test_each_missing_part_names_the_command_that_adds_it(slim, environment, readings):
    slim("import", readings, *PLACE)
    grid = grids.saved(grids.dataset(t2m=[280, 281]), Path("era5.nc"))
    named = set()
    for arguments in (
        ("forecast", "--offline", "--model", "dual"),
        ("import", grid, "--site", "field", "--lat", 44, "--lon", 20),
        ("fetch", "--source", "cds", "--site", "farm", "--lat", 44, "--lon", 21),
    ):
        python, *command = shlex.split(slim(*arguments, code=1).partition("run: ")[2].splitlines()[0])
        assert (Path(python).parent, command[:3]) == (environment / "bin", ["-m", "pip", "install"])
        named |= {name.lower() for name in command[3:]}
    settings = tomllib.loads((SLIM / "pyproject.toml").read_text("utf-8"))
    assert named == set(settings["tool"]["hatch"]["metadata"]["hooks"]["custom"]["leave-out"])


def test_daily_runs_on_a_store_that_has_neural_models(slim, cli, readings):
    cli("import", readings, *PLACE)
    cli("train", "--model", "dual", "--set", "network=false")
    cli("train", "--set", "members=dual")
    cli("forecast", "--offline", "--model", "dual")
    assert "dual" in slim("daily", "--offline")
    assert '"model": "auto"' in Path("store-reports/orchard.json").read_text("utf-8")
    slim("report")
