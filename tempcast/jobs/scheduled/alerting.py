"""Alerting each destination once of each frost, heat or trouble. Only what was delivered counts as sent."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import HOUR, Instant
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.reports.alerts import Message
from tempcast.reports.delivery import AlertUrl, alert_urls
from tempcast.results.run import RunLog
from tempcast.store import notices

REMIND_AFTER = 20 * HOUR  # of trouble that goes on

_MOST_MISSES = 3  # in a row, after which a destination is taken to be down for this run


@dataclass(frozen=True)
class Alerts:
    workspace: Workspace
    run: RunLog
    _misses: Counter[int] = field(default_factory=Counter)

    def check_urls(self) -> None:
        """A mistyped one should show now, not on the night of the first frost."""
        for url in alert_urls(self.workspace.settings):
            self.run.attempt(None, "alert", url.service)

    def send_once[Event](
        self, site: Site | None, events: Mapping[str, tuple[Event, Instant]], compose: Callable[[list[Event]], Message]
    ) -> list[Event]:
        """Tell each destination, in one message, of the events that are news to it. Return those that went out.

        An event has a key that tells it from others, and an instant at which it may be forgotten.
        """
        delivered: dict[str, Event] = {}
        for url in alert_urls(self.workspace.settings) if events else ():
            sent = notices.load(self.workspace.db, site, url.number)
            news = {key: event for key, (event, _) in events.items() if key not in sent}
            if news and self._deliver(site, url, compose(list(news.values()))):
                notices.save(self.workspace.db, site, url.number, {key: events[key][1] for key in news})
                delivered |= news
        return list(delivered.values())

    def _deliver(self, site: Site | None, url: AlertUrl, message: Message) -> bool:
        try:
            if self._misses[url.number] >= _MOST_MISSES:
                raise TempcastError(f"Alert URL {url.number} is down, so this alert waits for the next run.")
            url(message)
        except TempcastError as error:
            self._misses[url.number] += 1
            self.run.fail(site, "alert", error)
            return False
        self._misses[url.number] = 0
        return True
