"""What a user says about a table where the table itself is silent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from tempcast.core.clock import parse_zone
from tempcast.core.errors import UsageError
from tempcast.sources.table.names import ROLES
from tempcast.sources.table.units import KINDS, UNITS, parse_unit

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Answers:
    """Each field is the `import` option of the same name."""

    tz: str | None = None
    dates: str | None = None
    station: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # role: header or position, or "none" to leave it out
    units: Mapping[str, str] = field(default_factory=dict)  # role: unit

    def __post_init__(self) -> None:
        if self.tz is not None:
            parse_zone(self.tz)
        if self.dates not in (None, *DATE_ORDERS):
            raise UsageError(f"--dates takes one of {', '.join(DATE_ORDERS)}, not {self.dates!r}.")
        for option, given, known in (("--column", self.columns, ROLES), ("--unit", self.units, tuple(KINDS))):
            if unknown := [role for role in given if role not in known]:
                raise UsageError(f"{option} does not know {unknown[0]!r}. It takes: {', '.join(known)}.")
        for role, typed in self.units.items():
            if (unit := parse_unit(typed)) is None or not unit.measures(role):
                choices = ", ".join(name for name, kind, _ in UNITS if kind == KINDS[role])
                raise UsageError(f"{typed!r} is not a unit of {role}. Use one of: {choices}.")

    def __or__(self, newer: Self) -> Self:
        # A unit that was given for one column says nothing about another.
        moved = {role for role, header in newer.columns.items() if self.columns.get(role) != header}
        units = {role: unit for role, unit in self.units.items() if role not in moved}
        return type(self)(
            newer.tz or self.tz,
            newer.dates or self.dates,
            newer.station or self.station,
            {**self.columns, **newer.columns},
            {**units, **newer.units},
        )
