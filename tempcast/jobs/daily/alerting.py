"""Alerting each destination once of each frost, heat or trouble. Only what was delivered counts as sent."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import HOUR, Instant
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.jobs.daily.day import Day
from tempcast.store import memos

REMIND_AFTER = 20 * HOUR  # of trouble that goes on

_SENT = "alerts"
_MOST_MISSES = 3  # in a row, after which a destination is taken to be down for this run


@dataclass(frozen=True)
class Message:
    title: str
    body: str


Destination = Callable[[Message], None]  # raises TempcastError unless the message was delivered


@dataclass(frozen=True)
class Alerts:
    """The store knows a destination only by its position, because its URL holds a secret."""

    workspace: Workspace
    destinations: Sequence[Destination]
    day: Day
    _misses: Counter[int] = field(default_factory=Counter)

    def send_once[Event](
        self, site: Site | None, events: Mapping[str, tuple[Event, Instant]], compose: Callable[[list[Event]], Message]
    ) -> list[Event]:
        """Tell each destination, in one message, of the events that are news to it. Return those that went out.

        An event has a key that tells it from others, and an instant at which it may be forgotten.
        """
        delivered: dict[str, Event] = {}
        for position, destination in enumerate(self.destinations if events else ()):
            sent = memos.load(self.workspace.db, site, _SENT).get(str(position), {})
            sent = {key: until for key, until in sent.items() if until > clock.now()}
            news = {key: event for key, (event, _) in events.items() if key not in sent}
            if news and self._deliver(site, position, destination, compose(list(news.values()))):
                sent |= {key: events[key][1] for key in news}
                memos.update(self.workspace.db, site, _SENT, {str(position): sent})
                delivered |= news
        return list(delivered.values())

    def _deliver(self, site: Site | None, position: int, destination: Destination, message: Message) -> bool:
        try:
            if self._misses[position] >= _MOST_MISSES:
                raise TempcastError(f"Alert URL {position + 1} is down, so this alert waits for the next run.")
            destination(message)
        except TempcastError as error:
            self._misses[position] += 1
            self.day.fail(site, "alert", error)
            return False
        self._misses[position] = 0
        return True
