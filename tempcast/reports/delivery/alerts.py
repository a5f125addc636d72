"""Sending alerts through apprise. An alert URL holds a secret, so messages name it only by its position."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

lazy import apprise

from tempcast.core import clock
from tempcast.core.attempts import attempt
from tempcast.core.errors import TempcastError, UsageError
from tempcast.reports.alerts import Message
from tempcast.reports.delivery.sending import discreetly, unlogged
from tempcast.settings import Secret, Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AlertUrl:
    number: int
    url: Secret

    def __call__(self, message: Message) -> None:
        send = partial(self.service().notify, message.body, message.title, "warning", "text")
        result = discreetly(send)
        if isinstance(result, Exception) or not result:
            cause = "did not answer in time" if isinstance(result, TimeoutError) else "did not take the message"
            raise TempcastError(f"Alert URL {self.number} {cause}. Check the address and the service.")

    def service(self) -> apprise.Apprise:

        service = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, service_timeout=0))
        with unlogged():
            if attempt(lambda: service.add([self.url.get_secret_value()])) is not True:
                raise TempcastError(f"Alert URL {self.number} is not one that apprise knows. Check alert_urls.")
        for server in service:
            if server.overflow_mode == apprise.OverflowMode.UPSTREAM:  # some services drop a message that is too long
                server.overflow_mode = apprise.OverflowMode.SPLIT
        return service


def alert_urls(settings: Settings) -> list[AlertUrl]:
    return [AlertUrl(number, url) for number, url in enumerate(settings.alert_urls, start=1)]


def send_test(settings: Settings) -> int:
    """Send every destination a test message, and return how many there are."""
    if not settings.alert_urls:
        raise TempcastError("No alerts are set up. Add apprise URLs as alert_urls in the settings file.")
    if failures := _tell_all(settings, Message("tempcast test", "Frost, heat and failure alerts will arrive here.")):
        raise TempcastError("\n".join(failures))
    return len(settings.alert_urls)


@contextmanager
def alerting_failure(settings: Settings, job: str) -> Iterator[None]:
    """Alert of a failure that ends the whole run. It needs no store, because the store may be what failed."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        if job != "hourly" or _is_first_today(settings):
            for failure in _tell_all(settings, Message(f"tempcast {job} failed", str(error))):
                log.warning("%s", failure)
        raise


def _is_first_today(settings: Settings) -> bool:
    """An empty file remembers the day, since a run every ten minutes must not alert each time."""
    mark = settings.db.with_name(f"{settings.db.name}.failed")
    with suppress(OSError):
        if 0 <= clock.now() - mark.stat().st_mtime < clock.DAY * clock.HOUR:
            return False
    with suppress(OSError):
        mark.touch()
        os.utime(mark, (clock.now(), clock.now()))
    return True


def _tell_all(settings: Settings, message: Message) -> list[str]:
    failures = []
    for url in alert_urls(settings):
        try:
            url(message)
        except TempcastError as error:
            failures.append(str(error))
    return failures
