import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from tempcast.archive.workspace import open_workspace
from tempcast.cli.app import app
from tempcast.settings import load_settings
from tempcast.store import guidance, history, sites
from tempcast.testing.weather import START, made_up_record
from tests.standins.alerts import receiver
from tests.standins.fixtures import iem, open_meteo, travel

__all__ = ["iem", "open_meteo", "receiver", "travel"]

SHARED = Path(__file__).parents[2] / "shared"
SERVICE_URLS = ("ARCHIVE_URL", "FORECAST_URL", "PREVIOUS_RUNS_URL", "GEOCODING_URL", "IEM_URL", "CDS_URL")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{SHARED} is absent")
    return SHARED


@pytest.fixture(scope="session")
def dead_url():
    """A loopback address that refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, dead_url):
    """Keep every test, and its subprocesses, from the user's files and from the real services."""
    for name in [name for name in os.environ if name.startswith(("TEMPCAST_", "CDSAPI_"))]:
        monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "CDSAPI_RC"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    for name in SERVICE_URLS:
        monkeypatch.setenv(f"TEMPCAST_{name}", dead_url)
    monkeypatch.setenv("TEMPCAST_DB", str(tmp_path / "store.db"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def workspace():
    with open_workspace(load_settings()) as opened:
        yield opened


@pytest.fixture
def stock(workspace):
    """Store a site with made-up weather, from 2024-01-01 unless it has to end at a given hour."""

    def stock(days, end=None, readings_until=None, guided=True):
        record = made_up_record(days, start=end + 1 - days * 24 if end else START, guided=guided)
        site = sites.save(workspace.db, replace(record.site, source="table"))
        history.save(workspace.db, site, record.history.until(readings_until or record.history.end))
        guidance.save(workspace.db, site, record.guidance)
        return record

    return stock


@pytest.fixture
def cli():
    """Run a command in this process and check its exit code."""

    def run(*arguments, code=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        assert "Error: unexpected" not in result.stderr
        return result

    return run


@pytest.fixture
def process():
    """Run a command as its own process and check its exit code."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "tempcast", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
        assert result.returncode == code, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
