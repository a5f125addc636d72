"""The ways to cut a score. An axis names a coordinate of the cases, and the values of it that each group holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.cases import LONGEST_HORIZON
from tempcast.core.clock import DAY

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LONGEST_LEAD = LONGEST_HORIZON + DAY  # a live forecast may start from a reading that is a day old
CHANCE_EDGES = (0, 10, 30, 50, 70, 90, 100)  # percent
_SPANS = (12, 24, 36, 48, 72, 96, 120, 144)


@dataclass(frozen=True)
class Axis:
    name: str
    coordinate: str
    groups: Mapping[str, Sequence[int]]  # they may overlap

    @cached_property
    def membership(self) -> Floats:
        """(groups, values of the coordinate): 1 where the group holds the value."""
        membership = np.zeros((len(self.groups), LONGEST_LEAD + 1))
        for row, members in zip(membership, self.groups.values(), strict=True):
            row[members] = 1
        return membership


# A case that is unfit for comparing leads has lead 0, which only ALL holds.
ALL = Axis("all", "lead", {"all": range(LONGEST_LEAD + 1)})
LEAD = Axis("lead", "lead", {str(lead): [lead] for lead in range(1, LONGEST_LEAD + 1)})
HOUR_OF_DAY = Axis("hour", "hour", {f"{hour:02d}": [hour] for hour in range(24)})
MONTH = Axis("month", "month", {name: [month] for month, name in enumerate(MONTHS, start=1)})
SEASON = Axis("season", "month", {"DJF": [12, 1, 2], "MAM": [3, 4, 5], "JJA": [6, 7, 8], "SON": [9, 10, 11]})
CHANCE = Axis("chance", "chance", {f"{low}-{CHANCE_EDGES[at + 1]}": [at] for at, low in enumerate(CHANCE_EDGES[:-1])})
BY = {axis.name: axis for axis in (LEAD, HOUR_OF_DAY, MONTH, SEASON)}


@cache
def spans(depth: int, reach: int = LONGEST_LEAD) -> Axis:
    """Leads 1-12, 1-24 and so on, ending with 1-`depth` or with the first span that holds the lead `reach`."""
    ends = [*(end for end in _SPANS if end < depth), depth]
    needed = [end for before, end in zip([0, *ends], ends, strict=False) if before < reach]
    return Axis("span", "lead", {f"1-{end}": range(1, end + 1) for end in needed})
