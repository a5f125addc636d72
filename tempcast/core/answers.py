"""What a user says about a table where the table itself is silent, and what a site remembers of its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Answers:
    """Each field is the `import` option of the same name."""

    tz: str | None = None
    dates: str | None = None
    station: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # role: header or position, or "none" to leave it out
    units: Mapping[str, str] = field(default_factory=dict)  # role: unit
    sheet: str | None = None
    rain: str | None = None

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
            newer.sheet or self.sheet,
            newer.rain or self.rain,
        )


@dataclass(frozen=True)
class Logger:
    """How a file names the instrument that wrote it."""

    title: str | None = None
    serial: str | None = None

    def __str__(self) -> str:
        return ", ".join(
            filter(None, [self.title and repr(self.title), self.serial and f"serial number {self.serial}"])
        )

    def matches(self, other: Self) -> bool | None:
        """None where there is nothing to compare. Titles get edited, so serial numbers count first."""
        if self.serial and other.serial:
            return self.serial == other.serial
        return self.title == other.title if self.title and other.title else None


@dataclass(frozen=True)
class Layout:
    """What a site remembers of the tables that have one set of headers."""

    answers: Answers = field(default_factory=Answers)
    head: str | None = None  # the text above the rows, for rows that come without it
    unit: str | None = None  # of the temperature
    logger: Logger = field(default_factory=Logger)
