"""A table while it is read: the role of each column, the rows still kept, and an account of the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from tempcast.core.answers import Answers
from tempcast.core.arrays import Ints, Mask
from tempcast.core.errors import TempcastError
from tempcast.sources.table.contents import by_contents
from tempcast.sources.table.labels import Column, describe
from tempcast.sources.table.layout import Table
from tempcast.sources.table.questions import Question
from tempcast.sources.table.stamps import is_iso
from tempcast.sources.table.text import fold
from tempcast.sources.table.understood import Understood
from tempcast.sources.table.units import KINDS

CHOSEN = 3  # the rank of a column that the user named

_FEW = 0.01  # up to this share of bad rows are accidents; more mean that the table was misunderstood
_NAMES_SHOWN = 30
_LONGEST_ANSWER = 40  # characters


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

    def choices(self, role: str, columns: Sequence[Column]) -> list[Answers]:
        return [choice(self.table, role, column) for column in columns]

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
    columns = by_contents(table)
    for role, header in answers.columns.items():
        position = None if fold(header) == "none" else _position(table, role, header)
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
    if extra.any():
        extra[extra] = beyond[extra].astype(str).str.strip() != ""
    advice = "Name every column; a decimal comma needs another separator or quotation marks."
    rows.excuse(extra, "more cells than the header has names", advice)
    rows.drop(extra, "with too many cells")
    return rows


def listed(names: Sequence[object]) -> str:
    return ", ".join(repr(str(name)[:80]) for name in names[:_NAMES_SHOWN]) + (", ..." if names[_NAMES_SHOWN:] else "")


def choice(table: Table, role: str, column: Column) -> Answers:
    """The answer that names a column: by its header, or by its number where the header would not do."""
    header = column.header
    alone = sum(fold(other.header) == fold(header) for other in table.columns) == 1
    plain = table.names and header.isprintable() and 0 < len(header) <= _LONGEST_ANSWER and fold(header) != "none"
    return Answers(columns={role: header if alone and plain else str(column.position + 1)})


def _position(table: Table, role: str, typed: str) -> int:
    wanted, columns = fold(typed), table.columns
    same = [column for column in columns if fold(column.header) == wanted]
    if not same and wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    found = (
        same
        or [column for column in columns if column.words == wanted]
        or [column for column in columns if fold(column.header).startswith(wanted)]
        or [column for column in columns if column.words == describe(0, typed).words]  # in a later table's unit
    )
    if len(found) == 1:
        return found[0].position
    if found:
        numbers = " or ".join(str(column.position + 1) for column in found)
        message = f"several columns are named {typed!r}. Give --column the number of one: {numbers}."
        raise Question(message, *(choice(table, role, column) for column in found))
    raise Question(
        f"it has no column {typed!r}. It has: {listed([column.header for column in columns])}.",
        *(choice(table, role, column) for column in columns if column.role == role),
    )
