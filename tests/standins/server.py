"""A loopback HTTP server with a log of its calls and faults to order.

service.fail(HTML)                                   # every call from now on
service.fail(DAILY_LIMIT, after=1)                   # all but the next
service.fail(CUT_OFF, times=1, when="era5_seamless") # once, where the URL holds that text
service.recover()
"""

import json
import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    length: int | None = None  # what the header claims, if not the truth

    @classmethod
    def json(cls, value, status=200):
        return cls(status, json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


@dataclass
class Call:
    path: str
    query: dict[str, list[str]]
    headers: dict[str, str]  # names in lower case
    at: float = field(default_factory=lambda: time.time())
    status: int = 0
    weight: float = 0

    def get(self, name, default=None):
        return self.query.get(name, [default])[-1]

    def listed(self, name):
        return [item for value in self.query.get(name, []) for item in value.split(",")]


class Refusal(Exception):
    """Raised with the Reply to send."""


# A fault is a Reply that is sent without serving the call, or a function that spoils the true one.
OUTAGE = Reply(503, b"<html><body><h1>503 Service Unavailable</h1></body></html>")
HTML = Reply(200, b"<!DOCTYPE html><html><body>Please log in to use this network.</body></html>")


def CUT_OFF(reply):
    """The connection drops halfway."""
    return replace(reply, body=reply.body[: len(reply.body) // 2], length=len(reply.body))


def TRUNCATED(reply):
    """Only half arrives, and HTTP cannot tell."""
    return replace(reply, body=reply.body[: len(reply.body) // 2].rstrip())


@dataclass
class _Rule:
    fault: object
    times: float
    after: int
    when: str


class Standin:
    """A context manager. Subclasses give `answer(call) -> Reply` and `settings`, the URLs that lead here."""

    def __init__(self):
        self.calls = []
        self._rules = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        return {f"TEMPCAST_{name.upper()}": url for name, url in self.settings.items()}

    def install(self, monkeypatch):
        """Point settings that are loaded from now on, in subprocesses too, at this server."""
        for name, url in self.environment.items():
            monkeypatch.setenv(name, url)
        return self

    def fail(self, fault, *, times=math.inf, after=0, when=""):
        self._rules.append(_Rule(fault, times, after, when))

    def recover(self):
        self._rules.clear()

    def serve(self, target, headers):
        parts = urlsplit(target)
        query = parse_qs(parts.query, keep_blank_values=True)
        call = Call(parts.path, query, {name.lower(): value for name, value in headers.items()})
        with self._lock:
            self.calls.append(call)
            reply = fault = self._due(unquote(target))
            if not isinstance(fault, Reply):
                try:
                    reply = self.answer(call)
                except Refusal as refusal:
                    reply = refusal.args[0]
        reply = fault(reply) if callable(fault) else reply
        call.status = reply.status
        return reply

    def _due(self, target):
        for rule in self._rules:
            if rule.when in target and rule.times > 0:
                if not rule.after:
                    rule.times -= 1
                    return rule.fault
                rule.after -= 1
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.standin.serve(self.path, self.headers)
        with suppress(ConnectionError):  # the client gave up
            self.send_response(reply.status)
            self.send_header("Content-Length", str(len(reply.body) if reply.length is None else reply.length))
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *_):
        pass
