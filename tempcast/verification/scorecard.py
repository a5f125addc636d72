"""One forecaster's scores against one part of the truth. The cards of different weeks add up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Ints
from tempcast.core.forecast import REFERENCES
from tempcast.verification.axes import ALL, LEAD, Axis, spans
from tempcast.verification.entry import PER_FORECAST
from tempcast.verification.tally import Figures, Grouped, Tally

EVENTS = {"low": "frost", "high": "heat"}


class Topic(NamedTuple):
    """What a tally is about, in the words of the CSV's columns."""

    subject: str = "hourly"
    view: str | None = None
    ahead: int | None = None
    versus: str | None = None
    by: str = ALL.name


@dataclass(frozen=True)
class Scorecard:
    name: str
    model: str
    provisional: bool
    is_rival: bool  # somebody else's forecasts, or a weather model's
    depth: int  # the leads that are compared with each other
    alert_chance: float | None  # None where pooled sites differ in it
    forecasts: NDArray[np.void]  # PER_FORECAST records
    tallies: Mapping[Topic, Tally]

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            depth=max(self.depth, other.depth),
            alert_chance=self.alert_chance if self.alert_chance == other.alert_chance else None,
            forecasts=np.concatenate([self.forecasts, other.forecasts]),
            tallies=added([*self.tallies.items(), *other.tallies.items()]),
        )

    def plain(self) -> list[Any]:
        """As lists, plain values and arrays, for the store."""
        tallies = [[topic, tally.groups, tally.scores, tally.sums] for topic, tally in self.tallies.items()]
        forecasts = self.forecasts.view(np.uint8)
        return [
            self.name,
            self.model,
            self.provisional,
            self.is_rival,
            self.depth,
            self.alert_chance,
            forecasts,
            tallies,
        ]

    @classmethod
    def from_plain(cls, plain: list[Any]) -> Self:
        name, model, provisional, is_rival, depth, chance, forecasts, tallies = plain
        tallies = {Topic(*topic): Tally(tuple(groups), tuple(scores), sums) for topic, groups, scores, sums in tallies}
        return cls(name, model, provisional, is_rival, depth, chance, forecasts.view(PER_FORECAST), tallies)

    @property
    def key(self) -> tuple[str, bool]:
        """Cards with the same key add up."""
        return self.name, self.provisional

    @property
    def is_reference(self) -> bool:
        return not self.is_rival and self.model in REFERENCES

    @property
    def issued(self) -> Ints:
        """The issue hours of the forecasts that have a scored hour."""
        return self.forecasts["issued"]

    @cached_property
    def spans(self) -> Axis:
        return spans(self.depth, max(map(int, self.hourly(LEAD)), default=1))

    @cached_property
    def rivals(self) -> list[str]:
        """Those that share a case with this one: the references, then the other runs."""
        names = dict.fromkeys(topic.versus for topic in self.tallies if topic.versus)
        return sorted(names, key=lambda name: REFERENCES.index(name) if name in REFERENCES else len(REFERENCES))

    @property
    def overall(self) -> Figures:
        """Every scored hour, pooled."""
        return self.hourly()["all"]

    @property
    def standing(self) -> dict[str, Figures]:
        """The comparison with each rival over all shared hours."""
        return {rival: shared["all"] for rival in self.rivals if (shared := self.against(rival))}

    def hourly(self, axis: Axis = ALL) -> Grouped:
        return self.read(Topic(), axis)

    def against(self, rival: str, axis: Axis = ALL, subject: str = "hourly") -> Grouped:
        """On the cases that the two share. Any subject but the hours is compared for the first night or day ahead."""
        view, ahead = "issued" if subject in EVENTS else None, None if subject == "hourly" else 1
        return self.read(Topic(subject, view, ahead, rival), axis)

    def days_ahead(self, kind: str) -> list[int]:
        """Which of the forecasts' days (for highs) or nights (for lows) have been observed: the first is 1."""
        return sorted(
            {topic.ahead for topic in self.tallies if topic.subject == kind and topic.ahead and not topic.versus}
        )

    def peaks(self, kind: str, view: str = "issued", ahead: int = 1, axis: Axis = ALL) -> Grouped:
        return self.read(Topic(kind, view, ahead), axis)

    def warnings(self, kind: str, ahead: int = 1, axis: Axis = ALL) -> Grouped:
        """Of frost for lows, and of heat for highs."""
        return self.read(Topic(EVENTS[kind], None, ahead), axis)

    def read(self, topic: Topic, axis: Axis) -> Grouped:
        tally = self.tallies.get(topic._replace(by=axis.name))
        return tally.by(axis) if tally else {}


class _Additive(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


def added[Key, Part: _Additive](parts: Iterable[tuple[Key, Part]]) -> dict[Key, Part]:
    """Add up the parts that have the same key."""
    totals: dict[Key, Part] = {}
    for key, part in parts:
        totals[key] = totals[key] + part if key in totals else part
    return totals
