"""A real Mosquitto on loopback, with a password, a plain port and a TLS one."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest
import trustme
from paho.mqtt.client import CallbackAPIVersion, Client

PASSWORD = "s3cret/w@rd#"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Broker:
    def __init__(self, folder):
        self.port, self.tls_port, self.authority = free_port(), free_port(), folder / "authority.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "passwords", "grower", PASSWORD], check=True)
        (folder / "mosquitto.conf").write_text(
            f"user root\npassword_file {folder}/passwords\nlistener {self.port} 127.0.0.1\n"
            f"listener {self.tls_port} 127.0.0.1\ncertfile {folder}/server.pem\nkeyfile {folder}/server.pem\n"
        )

    def url(self, scheme="mqtt", password=PASSWORD):
        port = self.port if scheme == "mqtt" else self.tls_port
        return f"{scheme}://grower:{quote(password, safe='')}@127.0.0.1:{port}"

    def retained(self):
        """By topic. The broker sends them all before it passes on the marker."""
        found, client = {}, Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("grower", PASSWORD)
        client.on_message = lambda _client, _data, message: found.update({message.topic: message.payload.decode()})
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.publish("marker", "end")
        while "marker" not in found:
            assert client.loop() == 0
        client.disconnect()
        return {topic: text for topic, text in found.items() if topic != "marker"}


@pytest.fixture
def broker(monkeypatch):
    if not (program := shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mosquitto is not installed")
    with TemporaryDirectory() as folder:
        running = Broker(Path(folder))
        with subprocess.Popen([program, "-c", f"{folder}/mosquitto.conf"], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", running.tls_port)):
                    break
                time.sleep(0.02)
            monkeypatch.setenv("TEMPCAST_MQTT_URL", running.url())
            yield running
            process.terminate()
