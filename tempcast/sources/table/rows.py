"""A table while it is read: the role of each column, the rows still kept, and an account of the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from tempcast.core.answers import Answers
from tempcast.core.arrays import Ints, Mask
from tempcast.core.errors import TempcastError
from tempcast.sources.table.labels import Column
from tempcast.sources.table.layout import Table
from tempcast.sources.table.stamps import is_date, is_iso, is_stamp
from tempcast.sources.table.text import fold
from tempcast.sources.table.units import KINDS

CHOSEN = 3  # the rank of a column that the user named

_FEW = 0.01  # up to this share of bad rows are accidents; more mean that the table was misunderstood
_NAMES_SHOWN = 30


@dataclass(frozen=True)
class Understood:
    """How a table was read, for the user to check."""

    columns: Mapping[str, str]  # role: its column and unit, in words
    clock: str
    rows: int
    dropped: Mapping[str, int]  # reason: rows
    notes: tuple[str, ...]

    @property
    def kept(self) -> int:
        return self.rows - sum(self.dropped.values())


@dataclass
class Rows:
    table: Table
    typed: Answers
    answers: Answers  # the typed ones over the remembered ones, and what this table has taught since
    columns: list[Column]
    cells: pd.DataFrame
    used: dict[str, str] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, column: Column) -> pd.Series[str]:
        return self.cells[column.position]

    @property
    def lines(self) -> Ints:
        return self.cells.index.to_numpy()

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def drop(self, unwanted: Mask, reason: str) -> None:
        if unwanted.any():
            self.dropped[reason] += int(unwanted.sum())
            self.cells = self.cells[~unwanted]

    def excuse(self, faulty: Mask, fault: str, advice: str, shown: pd.Series[str] | None = None) -> None:
        """Note a few faulty rows. Refuse more."""
        if faulty.any():
            first = int(faulty.argmax())
            where = f"line {self.lines[first]}" + ("" if shown is None else f" ({str(shown.iloc[first])[:40]!r})")
            where += f" and {faulty.sum() - 1:,} more" * int(faulty.sum() > 1)
            if faulty.sum() > _FEW * len(self):
                raise TempcastError(f"{fault} on {where}. {advice}")
            self.notes.append(f"Left out: {fault} on {where}.")

    def understood(self, clock: str) -> Understood:
        return Understood(self.used, clock, len(self) + self.dropped.total(), dict(self.dropped), tuple(self.notes))


def load_rows(table: Table, typed: Answers, remembered: Answers) -> Rows:
    answers = remembered | replace(typed, tz=None)  # a zone is remembered only once it was needed
    columns = _with_times(table)
    for role, header in answers.columns.items():
        position = None if fold(header) == "none" else _position(table.columns, header)
        columns = [replace(column, role=None) if column.role == role else column for column in columns]
        if position is not None:
            named = table.columns[position]
            implied = named.implied if named.role == role else None
            columns[position] = replace(named, role=role, rank=CHOSEN, implied=implied)
    numbers = [column for column in columns if column.role in (*KINDS, "latitude", "longitude")]
    times = [column for column in columns if column.role in ("time", "date", "hour", "known_at", "valid")]
    alone = len(times) == 1 or any(column.role == "known_at" for column in times)
    times = [column for column in times if alone and is_iso(table.sample[column.position])]
    texts = [column for column in columns if column.role and column not in numbers + times]
    rows = Rows(table, typed, answers, columns, table.cells(numbers, texts, times), notes=list(table.notes))
    beyond = rows.cells[len(columns)]
    extra = beyond.notna().to_numpy().copy()
    extra[extra] = beyond[extra].astype(str).str.strip() != ""
    advice = "Name every column; a decimal comma needs another separator or quotation marks."
    rows.excuse(extra, "more cells than the header has names", advice)
    rows.drop(extra, "with too many cells")
    return rows


def listed(names: Sequence[object]) -> str:
    return ", ".join(repr(str(name)[:80]) for name in names[:_NAMES_SHOWN]) + (", ..." if names[_NAMES_SHOWN:] else "")


def _with_times(table: Table) -> list[Column]:
    """The columns, of which any that holds times will do as the time where no name says so."""
    cells = list(zip(table.columns, table.sample, strict=True))
    if any(column.role == "year" or (column.role == "time" and is_date(cell)) for column, cell in cells):
        return list(table.columns)
    dated = [column for column, cell in cells if is_stamp(cell)] or [column for column, cell in cells if is_date(cell)][
        :1
    ]
    return [replace(column, role=column.role or "time") if column in dated else column for column in table.columns]


def _position(columns: Sequence[Column], typed: str) -> int:
    wanted = fold(typed)
    same = [column for column in columns if fold(column.header) == wanted]
    if not same and wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    found = (
        same
        or [column for column in columns if column.words == wanted]
        or [column for column in columns if fold(column.header).startswith(wanted)]
    )
    if len(found) == 1:
        return found[0].position
    if found:
        numbers = " or ".join(str(column.position + 1) for column in found)
        raise TempcastError(f"several columns are named {typed!r}. Give --column the number of one: {numbers}.")
    raise TempcastError(f"it has no column {typed!r}. It has: {listed([column.header for column in columns])}.")
