"""The wheel and the example plugin, installed outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tempcast.testing.weather import made_up_record, write_tables

ROOT = Path(__file__).parents[2]
BUNDLED = """auto guided local persistence climatology nwp
    dual bilstm bilstm-feature bilstm-kv bilstm-kalman td-lstm cnn-lstm-attention"""


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """A new environment that has only the two wheels of its own, and borrows this one's libraries."""
    folder = tmp_path_factory.mktemp("installed")
    for project in (ROOT, ROOT / "examples" / "tempcast-analog"):
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, project)
    venv.create(folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *folder.glob("*.whl"))
    [packages] = folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for package in ("tempcast", "tempcast_neural", "tempcast_statistical"):
        assert run(python, "-P", "-c", f"import {package}; print({package}.__file__)").startswith(str(packages))
    return python.parent


def test_the_wheel_lists_every_model_and_runs_the_demo_without_touching_the_store(scripts, tmp_path):
    listed = run(scripts / "tempcast", "models", "--format", "csv").splitlines()[1:]
    assert {line.split(",")[0] for line in listed} == {*BUNDLED.split(), "analog"}
    shown = run(scripts / "tempcast", "demo")
    assert "Chance of frost" in shown
    assert "Better than persistence" in shown
    assert len(shown.splitlines()) <= 60
    assert "Song Chen" in (tmp_path / "tempcast-demo.html").read_text("utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["tempcast-demo.html"]


def test_the_example_plugin_forecasts_and_passes_the_checks(scripts, tmp_path):
    history, _ = write_tables(made_up_record(60), tmp_path)
    run(scripts / "tempcast", "import", history, "--site", "here", "--lat", 50, "--lon", 0)
    rows = run(scripts / "tempcast", "forecast", "--model", "analog", "--at", "last", "--format", "csv").splitlines()
    assert [row.split(",")[1] for row in rows[1:]] == ["analog"] * 48
    run(scripts / "python", "-c", "import tempcast.testing; tempcast.testing.check_model('analog')")
