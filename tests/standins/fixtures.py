"""The stand-ins as fixtures. Name them before `workspace`, which reads the settings once."""

import json
import time
from datetime import UTC, datetime

import pytest
import time_machine

from tests.standins.iem import Iem
from tests.standins.open_meteo import OpenMeteo
from tests.standins.weather import Weather

__all__ = ["iem", "open_meteo", "travel"]


@pytest.fixture
def open_meteo(shared, monkeypatch):
    places = json.loads((shared / "samples/open-meteo/geocoding_hollywood.json").read_bytes())["results"]
    with OpenMeteo(Weather(shared), places=places) as service:
        yield service.install(monkeypatch)


@pytest.fixture
def iem(shared, monkeypatch):
    with Iem(Weather(shared)) as service:
        yield service.install(monkeypatch)


@pytest.fixture
def travel(monkeypatch):
    """A clock stopped at 2026-03-10 06:20 UTC that `shift` and `time.sleep` move on. `slept` lists the sleeps."""
    with time_machine.travel(datetime(2026, 3, 10, 6, 20, tzinfo=UTC), tick=False) as traveller:
        traveller.slept = []
        monkeypatch.setattr(time, "sleep", lambda seconds: (traveller.slept.append(seconds), traveller.shift(seconds)))
        yield traveller
