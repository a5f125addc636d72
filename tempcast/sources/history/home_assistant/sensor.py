"""The source. The last days come from the sensor's changes of state, and older ones from its hourly means.

Beside the coverage, the memo holds the `entities`, and the `exact` spans that came from states. Means never replace
those, so they outlast Home Assistant's own purge.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Self

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, HOUR, LATEST, Hour
from tempcast.core.errors import TempcastError
from tempcast.core.history import History
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Origin
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.coverage import Coverage
from tempcast.sources.derived import dew_point
from tempcast.sources.history.home_assistant import entities
from tempcast.sources.history.home_assistant.client import HomeAssistant
from tempcast.sources.hourly import to_hourly
from tempcast.sources.spans import Span

_EARLIEST = clock.parse_hour("2013-01-01", UTC)
_STATES_KEPT_FOR = 10 * DAY  # by default
_DAYS_AT_ONCE = 3  # a sensor may report every few seconds
_LONGEST_UNCONFIRMED = 6  # hours that a state holds if no reading follows it; a dead sensor's would hold for ever


class Sensor:
    terms = "Readings from your own Home Assistant."
    delayed = False

    def fetch(self, request: Request) -> Iterator[Chunk]:
        home = HomeAssistant.of(request.settings, request.patience)
        names = entities.choose(home, request)
        origin = Origin("thermometer", f"{names[0]} in Home Assistant")
        coverage, exact = Coverage.of(request, _EARLIEST), request.memo.get("exact", [])
        missing, newest = coverage.missing, (clock.current_hour() - _STATES_KEPT_FOR, LATEST)

        def chunk(history: History) -> Chunk:
            return Chunk(history, origin=origin, memo={**coverage.memo, "entities": names, "exact": exact})

        for start, end in spans.within(missing, newest):
            history, readings = _from_states(home, names, (start, end))
            if len(readings):  # the next fetch starts from the last reading, to learn how long it held
                first, last = history.start, int(readings.instants[-1]) // HOUR
                coverage = coverage.holding((first, min(end, last - 1)))
                exact, newest = spans.merged([*exact, (first, min(end, last))]), (first, LATEST)
            yield replace(chunk(history), readings=readings)
        for span in [] if request.only_new else spans.without(missing, [newest]):
            coverage = coverage.holding(span)
            history = _from_means(home, names, span)
            for first, last in exact:
                history.values[(history.hours >= first) & (history.hours <= last)] = np.nan
            yield chunk(history)


@dataclass(frozen=True)
class _Steps:
    """An entity's states, oldest first. Home Assistant records only changes, so each holds until the next."""

    instants: Ints
    values: Floats

    @classmethod
    def download(cls, home: HomeAssistant, entity: str, span: Span) -> Self | None:
        if not (current := home.state(entity)):
            return None
        now, states = clock.now(), []
        for start, end in reversed(spans.pieces([span], _DAYS_AT_ONCE)):
            states += home.changes(entity, start * HOUR - 1, min(now + 1, (end + 1) * HOUR))
        # The current state is not in the history until the recorder's next commit, and may have been reported again.
        rows = [(state.last_changed, state.value) for state in states]
        rows += [(moment, current.value) for moment in (current.last_changed, current.last_reported) if moment]
        found = {int(moment.timestamp()): value for moment, value in sorted(rows, key=lambda row: row[0])}
        found = {at: value for at, value in found.items() if span[0] * HOUR <= at <= min(now, (span[1] + 1) * HOUR)}
        return cls(np.array(list(found), np.int64), np.array(list(found.values()), float))

    def at(self, instants: Ints) -> Floats:
        following = np.searchsorted(self.instants, instants, side="right")
        values = np.concatenate([[np.nan], self.values, [np.nan]])
        age = instants - np.append(0, self.instants)[following]
        is_confirmed = ~np.isnan(values[following + 1])
        return np.asarray(np.where(is_confirmed | (age <= _LONGEST_UNCONFIRMED * HOUR), values[following], np.nan))


def _from_states(home: HomeAssistant, names: list[str], span: Span) -> tuple[History, RawReadings]:
    """The state on each hour, and the readings themselves."""
    wider = span[0] - _LONGEST_UNCONFIRMED, span[1]
    temperature, *humidity = (_Steps.download(home, name, wider) for name in names)
    if not temperature:
        raise TempcastError(f"Home Assistant no longer has {names[0]}. If it was renamed, fetch with the new --entity.")

    def columns(instants: Ints) -> dict[str, Floats]:
        return _columns(temperature.at(instants), [steps.at(instants) for steps in humidity if steps])

    readings = RawReadings.of(temperature.instants, columns(temperature.instants))
    if not len(readings):
        return History.blank(), readings
    # The coming hour is not stored, but lets a sensor that is minutes old make a site.
    first, last = max(span[0], -(-int(readings.instants[0]) // HOUR)), span[1] + (span[1] == clock.current_hour())
    instants = np.union1d(np.arange(first, last + 1) * HOUR, temperature.instants)
    return to_hourly(instants, columns(instants)).between(first, last), readings


def _from_means(home: HomeAssistant, names: list[str], span: Span) -> History:
    """The value on an hour lies between the means of the hours before and after it, so it is known only later."""
    means = home.hourly_means(names, (span[0] - 1, span[1]))
    hours = np.array([hour for hour in means[names[0]] if span[0] <= hour <= span[1]], np.int64)

    def on_the_hour(mean: dict[Hour, float]) -> Floats:
        return np.array([(mean.get(hour - 1, np.nan) + mean.get(hour, np.nan)) / 2 for hour in hours.tolist()])

    t2m, *humidity = map(on_the_hour, means.values())
    return History.of(hours, _columns(t2m, humidity), late=True)


def _columns(t2m: Floats, humidity: list[Floats]) -> dict[str, Floats]:
    return {"t2m": t2m, "d2m": dew_point(t2m, humidity[0])} if humidity else {"t2m": t2m}
