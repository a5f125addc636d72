"""History from a Home Assistant sensor. The clock starts at 2026-03-10 06:20 UTC."""

import logging
import ssl
from pathlib import Path

import numpy as np
import pytest
import trustme

from tempcast.core import clock
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.ingest.fetch import fetch, refresh_all
from tempcast.sources import http
from tempcast.store import history, recent_readings, sites
from tests.data import hour
from tests.standins.home_assistant import TOKEN, HomeAssistant
from tests.standins.server import HTML, Reply

pytestmark = pytest.mark.usefixtures("travel", "home")

NOW = hour("2026-03-10T06:00Z")
THERMOMETER, HYGROMETER = "sensor.orchard_temperature", "sensor.orchard_humidity"
HUMID = {"unit": "%", "device_class": "humidity"}


@pytest.fixture
def home(monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", " ")
    with HomeAssistant() as service:
        yield service.install(monkeypatch)


def at(hours, minutes=0):
    return (NOW + hours) * 3600 + minutes * 60


def cycle(instants):
    return (10 + 5 * np.sin(np.asarray(instants) / 86_400 * 2 * np.pi)).round(2)


def every_ten_minutes(first, last=1000):
    instants = range(at(first, -1), at(last), 600)
    return list(zip(instants, cycle(instants).tolist(), strict=True))


def stored(workspace):
    return history.load(workspace.db, workspace.site())


def look(workspace):
    return refresh_all(workspace, [workspace.site()], only_new=True)


def test_one_command_makes_a_site_from_states_and_statistics(home, cli, workspace):
    home.add(THERMOMETER, [(instant, value * 1.8 + 32) for instant, value in every_ten_minutes(-720)], unit="°F")
    home.add(HYGROMETER, [(at(hours), 50 + hours % 2 / 100) for hours in range(-720, 1)], **HUMID)
    assert f"humidity of {HYGROMETER}" in cli("fetch", "--source", "home-assistant", "--entity", THERMOMETER).stderr
    site, series = workspace.site(), stored(workspace)
    assert (site.name, site.latitude, site.zone, site.origin.kind) == ("orchard", 38, "Asia/Shanghai", "thermometer")
    assert series.observed.tolist() == list(range(NOW - 719, NOW + 1))
    exact = series.hours > NOW - 240
    assert series["t2m"][exact] == pytest.approx(cycle(series.hours[exact] * 3600 - 60), abs=1e-3)
    assert series["t2m"] == pytest.approx(cycle(series.hours * 3600), abs=0.15)
    assert (series.late == ~exact).all()  # a mean reaches past its hour
    assert series["d2m"][np.abs(series["t2m"] - 10) < 0.1] == pytest.approx(0.05, abs=0.12)  # from a dew-point table


def test_a_state_holds_until_the_next_but_not_for_ever(home, workspace):
    changes = [(at(-40, 10), 1), (at(-30, 10), 2), (at(-28, 10), "unavailable"), (at(-25, -10), 32, "°F")]
    home.add(THERMOMETER, [*changes, (at(-24, -10), 4)], has_statistics=False)
    fetch(workspace, entity=THERMOMETER)
    expected = [1] * 10 + [2] * 2 + [np.nan] * 2 + [0] + [4] * 6
    np.testing.assert_array_equal(stored(workspace)["t2m"], expected)
    assert recent_readings.load(workspace.db, workspace.site())["t2m"].tolist() == [1, 2, 0, 4]


def test_a_new_reading_counts_at_once_and_a_look_without_one_writes_nothing(home, workspace, travel):
    sensor = home.add(THERMOMETER, [*every_ten_minutes(-30, 0), (at(0, 35), -1.5)])
    fetch(workspace, entity=THERMOMETER)
    home.calls.clear()
    writes = workspace.db.total_changes
    travel.shift(600)
    assert not look(workspace).failed and workspace.db.total_changes == writes
    travel.shift(600)
    look(workspace)
    readings = recent_readings.load(workspace.db, workspace.site())
    assert (readings.instants[-1], readings["t2m"][-1]) == (at(0, 35), -1.5)
    travel.shift(9 * 3600)
    sensor.reported = clock.now() - 60  # it is steady, not dead
    look(workspace)
    assert stored(workspace)["t2m"][-9:].tolist() == [-1.5] * 9
    assert all(call.path.startswith("/api/") for call in home.calls)


def test_days_that_were_purged_meanwhile_come_from_statistics_and_exact_ones_stay(home, workspace, travel):
    home.add(THERMOMETER, every_ten_minutes(-48))
    fetch(workspace, entity=THERMOMETER)
    before = stored(workspace)
    travel.shift(20 * 86_400)
    look(workspace)
    refresh_all(workspace, [workspace.site()])
    assert stored(workspace).observed.tolist() == list(range(NOW - 48, NOW + 481))
    assert fetch(workspace, refetch=True).fetched[0].revised == 0
    assert stored(workspace).until(NOW)["t2m"].tolist() == before["t2m"].tolist()


def test_a_sensor_of_five_minutes_is_enough_for_a_site(home, workspace, travel):
    travel.shift(20 * 60)
    home.add(THERMOMETER, [(at(0, 35), 3)])
    site = fetch(workspace, entity=THERMOMETER).fetched[0].site
    assert recent_readings.load(workspace.db, site)["t2m"].tolist() == [3]
    travel.shift(30 * 60)
    assert look(workspace).fetched[0].added == 1


@pytest.mark.parametrize(
    ("others", "typed", "found"),
    [
        ({"sensor.feuchte": HUMID, "sensor.chip": {"category": "diagnostic"}}, "", True),
        ({"sensor.feuchte": HUMID, "sensor.innen": {}}, "", False),
        ({"sensor.feuchte": HUMID, "sensor.innen": {}}, ", Sensor.Feuchte", True),
        ({"sensor.feuchte": HUMID | {"device": "another"}}, "", False),
        ({"sensor.batterie": {"unit": "%", "device_class": "battery"}}, "", False),
    ],
)
def test_humidity_is_taken_only_where_it_clearly_belongs(home, workspace, others, typed, found):
    for name, facts in {"sensor.garten": {}, **others}.items():
        home.add(name, [(at(-2), 20)], **{"device": "probe", **facts})
    fetch(workspace, entity=f"sensor.garten{typed}")
    assert np.isfinite(stored(workspace)["d2m"]).all() == found


def test_a_site_keeps_its_sensor_unless_that_is_gone(home, workspace):
    sites.save(workspace.db, Site("farm", 48, 11))
    home.add(THERMOMETER, [(at(-2), 1)])
    home.add("sensor.renamed", [(at(-1), 2)])
    for _ in range(2):
        assert fetch(workspace, entity=THERMOMETER).fetched[0].site.name == "farm"
    with pytest.raises(TempcastError, match=r"Give sensor\.renamed a new --site"):
        fetch(workspace, "farm", entity="sensor.renamed")
    del home.entities[THERMOMETER]
    assert "no longer has" in look(workspace).failed["farm"]
    assert fetch(workspace, "farm", entity="sensor.renamed").fetched[0].site.origin.description.startswith("sensor.ren")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"source": "home-assistant"}, f"Choose one with --entity: {THERMOMETER}"),
        ({"entity": "sensor.orchard"}, f"no thermometer sensor.orchard. Choose one with --entity: {THERMOMETER}"),
        ({"entity": HYGROMETER}, "no thermometer"),
        ({"entity": f"{THERMOMETER},{THERMOMETER}"}, "no hygrometer"),
        ({"entity": "sensor.x/../../config"}, "not an entity's id"),
        ({"entity": THERMOMETER, "source": "cds"}, "--entity only with"),
    ],
)
def test_a_wrong_entity_is_refused_with_the_choices(home, workspace, options, problem):
    home.add(THERMOMETER, [(at(-2), 1)])
    home.add(HYGROMETER, [(at(-2), 50)], **HUMID)
    with pytest.raises(TempcastError, match=problem):
        fetch(workspace, **options)
    assert sites.every(workspace.db) == []


@pytest.mark.parametrize(
    ("token", "fault", "problem"),
    [
        ("", None, "Set home_assistant_url"),
        (f"{TOKEN}x", None, "401: Unauthorized. Create a long-lived access token"),
        (f"{TOKEN}\n.", None, "Copy it again"),
        (TOKEN, Reply(400, f"Bad token {TOKEN}".encode()), "Bad token [key]"),
        (TOKEN, HTML, "a web page"),
        (TOKEN, Reply(200, b"{}"), "something else instead of data"),
    ],
)
def test_a_failure_is_explained_without_the_token(home, cli, monkeypatch, token, fault, problem):
    monkeypatch.setenv("TEMPCAST_HOME_ASSISTANT_TOKEN", token)
    home.fail(fault)
    said = " ".join(cli("fetch", "--entity", THERMOMETER, code=1).output.split())
    assert problem in said and TOKEN not in said


def test_the_states_are_kept_when_a_proxy_blocks_the_websocket(home, workspace):
    home.add(THERMOMETER, every_ten_minutes(-300))
    home.has_websocket = False
    with pytest.raises(TempcastError, match="pass WebSockets on"):
        fetch(workspace, entity=THERMOMETER)
    home.has_websocket = True
    assert (len(stored(workspace)), fetch(workspace).fetched[0].added) == (240, 60)


def test_tls_is_verified_and_the_token_reaches_no_log_or_file(cli, monkeypatch, caplog, request, tmp_path):
    caplog.set_level(logging.DEBUG)
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    request.addfinalizer(http._client.cache_clear)
    with HomeAssistant(context) as secure:
        secure.install(monkeypatch).add(THERMOMETER, every_ten_minutes(-300))
        assert "CERTIFICATE_VERIFY_FAILED" in cli("fetch", "--entity", THERMOMETER, code=1).stderr
        assert not secure.calls
        authority.cert_pem.write_to_path("authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        http._client.cache_clear()
        result = cli("fetch", "--entity", THERMOMETER)
    assert "300 new hours" in result.stdout and TOKEN not in result.output + caplog.text
    assert not any(TOKEN.encode() in path.read_bytes() for path in Path(tmp_path).rglob("*") if path.is_file())
