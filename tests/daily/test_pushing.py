"""MQTT, with a real broker, and the webhook."""

import json
import logging
import re
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path

import jinja2
import pytest

from tempcast.reports.delivery import mqtt
from tests.loggers import everything
from tests.standins.broker import broker

__all__ = ["broker"]

HOURLY = ("hourly", "--offline")


@pytest.fixture(autouse=True)
def frosty(orchard, cli):
    cli("sites", "set", "--model", "persistence", "--frost", "25", "--heat", "50")


def sensors(broker):
    """What Home Assistant would make of the retained messages."""
    held, found = broker.retained(), {}
    for config in (json.loads(text) for topic, text in held.items() if topic.endswith("/config")):
        names = {"value_json": json.loads(held[config["state_topic"]]), "as_datetime": datetime.fromisoformat}
        value, available, attributes = (
            jinja2.Template(config[f"{part}_template"], undefined=jinja2.StrictUndefined).render(
                names, now=lambda: datetime.now(UTC)
            )
            for part in ("value", "availability", "json_attributes")
        )
        assert isinstance(json.loads(attributes), dict)
        found[config["name"]] = value if available == "online" else "unavailable"
    return found


def test_the_sensors_say_what_the_json_says_until_it_is_stale(cli, broker, now):
    cli(*HOURLY)
    text = Path("store-reports/orchard.json").read_text()
    document, found = json.loads(text), sensors(broker)

    assert broker.retained()["tempcast/orchard/forecast"] == text
    assert (float(found["Low tonight"]), found["Frost onset"]) == (
        document["next_low"]["t2m"],
        document["next_low"]["onset"],
    )
    assert (found["Frost chance tonight"], found["Frost risk"], found["Heat risk"]) == ("100", "ON", "OFF")
    config = json.loads(broker.retained()["homeassistant/sensor/tempcast_orchard_low_tonight/config"])
    assert config["expire_after"] == 30 * 3600
    now.shift(timedelta(hours=31))
    assert set(sensors(broker).values()) == {"unavailable"}


def test_sensors_follow_their_sites_settings_name_and_removal(cli, broker):
    cli(*HOURLY)
    cli("sites", "set", "--heat", "off")
    cli("sites", "rename", "Süd 38.5N")
    cli("daily", "--offline", "--no-pages")
    assert "Heat risk" not in sensors(broker) and "Frost risk" in sensors(broker)
    assert all(
        re.fullmatch(r"[a-z_]+/([a-z_]+/tempcast_)?s_d_38_5n_\w+/\w+", topic, re.ASCII) for topic in broker.retained()
    )
    cli("sites", "remove", "--yes")
    assert broker.retained() == {}


def test_tls_is_verified(cli, broker, monkeypatch):
    monkeypatch.setenv("TEMPCAST_MQTT_URL", broker.url("mqtts"))
    assert "certificate that cannot be verified" in cli(*HOURLY, code=1).stderr and not broker.retained()
    monkeypatch.setenv("SSL_CERT_FILE", str(broker.authority))
    cli(*HOURLY)
    assert broker.retained()


def test_the_webhook_gets_the_json(cli, receiver, monkeypatch):
    monkeypatch.setenv("TEMPCAST_WEBHOOK_URL", f"http://127.0.0.1:{receiver.server_port}/hook")
    cli(*HOURLY)
    assert receiver.messages[-1] == json.loads(Path("store-reports/orchard.json").read_text()) | {"path": "hook"}


def test_a_dead_broker_or_hook_delays_no_alert_and_gives_away_no_secret(
    cli, broker, receiver, dead_url, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(mqtt, "PATIENCE", 1)
    receiver.down, said = {"s3cret-hook"}, []
    with socket.create_server(("127.0.0.1", 0)) as mute:
        for broker_url, hook, causes in (
            (
                f"mqtt://me:s3cret@127.0.0.1:{mute.getsockname()[1]}",
                f"{dead_url}/s3cret",
                ("in time", "webhook cannot be reached"),
            ),
            (
                broker.url(password="s3cret"),
                f"http://127.0.0.1:{receiver.server_port}/s3cret-hook",
                ("not authorized", "500"),
            ),
            (
                dead_url.replace("http://", "mqtt://me:s3cret@"),
                "s3cret",
                ("broker cannot be reached", "Check webhook_url"),
            ),
            ("mqtt://me:s3cret/word@127.0.0.1", "ftp://s3cret", ("write / as %2F", "Check webhook_url")),
        ):
            monkeypatch.setenv("TEMPCAST_MQTT_URL", broker_url)
            monkeypatch.setenv("TEMPCAST_WEBHOOK_URL", hook)
            said.append(cli(*HOURLY, code=1).output)
            assert all(cause in said[-1] for cause in causes)
    assert [title.split()[0] for title in receiver.titles()] == ["Frost", "Frost", "tempcast"]
    assert "s3cret" not in repr([said, caplog.text, everything(), [each["message"] for each in receiver.messages]])
