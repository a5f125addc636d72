"""What a user says about a table where the table itself is silent."""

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
        )
