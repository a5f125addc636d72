"""A destination for alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Receiver(ThreadingHTTPServer):
    """Takes apprise's JSON alerts. It refuses those to the paths in `down`, and keeps those in `slow` waiting."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.messages, self.down, self.slow, self.closing = [], set(), set(), threading.Event()

    def url(self, path="s3cret-token"):
        return f"json://me:s3cret-word@127.0.0.1:{self.server_port}/{path}"

    def titles(self, path="s3cret-token"):
        return [message["title"] for message in self.messages if message["path"] == path]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message, path = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.path.strip("/")
        if path in self.server.slow:
            self.server.closing.wait(60)
            return
        if path not in self.server.down:
            self.server.messages.append(message | {"path": path})
        self.send_response(500 if path in self.server.down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TEMPCAST_ALERT_URLS", server.url())
        yield server
        server.closing.set()
        server.shutdown()
