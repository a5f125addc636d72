"""Publishing retained messages to an MQTT broker."""

import ssl
from collections.abc import Iterable
from queue import Empty, SimpleQueue
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from tempcast.core.errors import TempcastError
from tempcast.settings import Secret

PATIENCE = 10  # seconds for each answer

_PORTS = {"mqtt": 1883, "mqtts": 8883}


def publish(url: Secret, messages: Iterable[tuple[str, str]]) -> None:
    """Each message is a topic and its text. Return once the broker has confirmed them all."""
    client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
    try:
        _connect(client, url)
        for sent in [client.publish(topic, text, qos=1, retain=True) for topic, text in messages]:
            sent.wait_for_publish(PATIENCE)
            if not sent.is_published():
                raise TimeoutError
    except ssl.SSLCertVerificationError:
        raise _failure("has a certificate that cannot be verified") from None
    except TimeoutError, Empty:
        raise _failure("did not answer in time") from None
    except OSError, RuntimeError:
        raise _failure("cannot be reached") from None
    finally:
        client.disconnect()
        client.loop_stop()


def _connect(client: Client, url: Secret) -> None:
    try:
        address = urlsplit(url.get_secret_value().strip())
        host, port = address.hostname, address.port or _PORTS[address.scheme]
    except ValueError, KeyError:
        host = None
    if not host or address.scheme not in _PORTS or address.path.strip("/") or address.query or address.fragment:
        raise TempcastError(
            "mqtt_url must look like mqtt://USER:PASSWORD@HOST:1883, or mqtts:// for TLS. "
            "In a password, write / as %2F, ? as %3F and # as %23."
        )
    if address.username:
        client.username_pw_set(unquote(address.username), unquote(address.password or ""))
    if address.scheme == "mqtts":
        client.tls_set_context(ssl.create_default_context())
    answers: SimpleQueue[ReasonCode] = SimpleQueue()
    client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.put(reason)
    client.connect_timeout = PATIENCE
    client.connect(host, port, keepalive=PATIENCE)  # which also limits the TLS handshake
    client.loop_start()
    if (answer := answers.get(timeout=PATIENCE)).is_failure:
        raise _failure(f"refused the connection ({str(answer).lower()})")


def _failure(cause: str) -> TempcastError:
    return TempcastError(f"The MQTT broker {cause}. Check mqtt_url and the broker.")
