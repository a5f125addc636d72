"""How a table was read, for the user to check."""

from collections.abc import Mapping
from dataclasses import dataclass

# The reasons for dropping a row that another day or another --tz could remove.
IN_THE_FUTURE, IN_REPEATED_HOUR = "in the future", "in the hour that the clocks repeat"


@dataclass(frozen=True)
class Understood:
    columns: Mapping[str, str]  # role: its column and unit, in words
    clock: str
    rows: int
    dropped: Mapping[str, int]  # reason: rows
    notes: tuple[str, ...]

    @property
    def kept(self) -> int:
        return self.rows - sum(self.dropped.values())
