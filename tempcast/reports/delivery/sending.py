"""Calling out to an address that holds a secret, and that may never answer."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tempcast.core.attempts import attempt

LONGEST_SEND = 30  # seconds


def discreetly[Result](send: Callable[[], Result]) -> Result | Exception:
    """The result or the failure, which is a TimeoutError if the call takes too long. Nothing is logged meanwhile."""
    results: list[Result | Exception] = []
    # Socket timeouts do not stop a server that trickles. A daemon thread can be left behind.
    sender = threading.Thread(target=lambda: results.append(attempt(send)), daemon=True)
    with unlogged():
        sender.start()
        sender.join(LONGEST_SEND)
    return results[0] if results else TimeoutError()


@contextmanager
def unlogged() -> Iterator[None]:
    """Apprise and the HTTP libraries log the addresses that they call."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
