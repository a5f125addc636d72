"""Finding the table in a text: its separator, its header, and what stands above that."""

import csv
import hashlib
import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, zip_longest
from typing import Self

import numpy as np
import pandas as pd

from tempcast.core.errors import TempcastError
from tempcast.sources.table.labels import Column, describe, role_of
from tempcast.sources.table.stamps import DATED, is_stamp, starts_as_date
from tempcast.sources.table.text import fold, refuse_other_formats
from tempcast.sources.table.units import parse_unit

MOST_COLUMNS = 1000
LONGEST_LINE = 50_000

_HEAD_LINES, _HEAD_BYTES = 1000, 500_000
_TOO_WIDE = f"it is past the limit of {MOST_COLUMNS} columns. Export fewer."
_FIRST_ROWS = 30
_TITLE_LINES = 60  # in which a header is looked for before the separator is known
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_WRAPPED_CELL = re.compile(r'(?<![^,;\t\n])"[^"]{0,300}"(?![^,;\t\n])')
_WORD = re.compile(r"[^\W\d_]")
_SPACES = " "

Row = list[str]


@dataclass(frozen=True)
class Table:
    text: bytes
    body_start: int  # where the rows start in `text`
    body_end: int
    first_line: int  # of the body, counted from 1
    separator: str
    head: str  # all that stands above the rows
    preamble: Sequence[Row]
    names: Row  # the header's row of names, empty if there is no header
    columns: Sequence[Column]
    sample: Row  # a typical row, as long as `columns`
    first_rows: Sequence[Row]  # each as long as `columns`
    notes: Sequence[str]
    sheet: str | None = None

    def from_line(self, line: int) -> Self:
        """Without the rows above this line."""
        if line <= self.first_line:
            return self
        ends = self.body_start + 1 + np.flatnonzero(np.frombuffer(self.text, np.uint8)[self.body_start :] == ord("\n"))
        start = int(ends[line - self.first_line - 1]) if line - self.first_line <= len(ends) else self.body_end
        return replace(self, body_start=start, first_line=line)

    def first_cells(self, column: Column) -> list[str]:
        return [row[column.position] for row in self.first_rows if row[column.position].strip("-")]

    @property
    def layout(self) -> str:
        """The same for tables with the same headers and units, which is how far an answer carries."""
        described = [(fold(column.header), str(column.stated)) for column in self.columns]
        return hashlib.sha256(ascii(described).encode()).hexdigest()[:16]

    def cells(self, numbers: Collection[Column], texts: Collection[Column], times: Collection[Column]) -> pd.DataFrame:
        """These columns by position, and the one past the header's last, indexed by line.

        `numbers` and `times` come as text unless every cell is a plain number, or an ISO time on one clock.
        """
        beyond = len(self.columns)
        header = self.separator.join(map(str, range(beyond + 1)))
        body = memoryview(self.text)[self.body_start : self.body_end]
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = pd.read_csv(
                    io.BytesIO(f"{header}\n".encode() + body),
                    sep=r"\s+" if self.separator == _SPACES else self.separator,
                    usecols=sorted({beyond, *(column.position for column in (*numbers, *texts, *times))}),
                    dtype={str(column.position): object for column in texts},
                    parse_dates=[str(column.position) for column in times],
                    date_format="ISO8601",
                    index_col=False,
                    skipinitialspace=f"{self.separator} ".encode() in body[:_HEAD_BYTES].tobytes(),
                    skip_blank_lines=False,
                )
        except pd.errors.ParserError as error:
            raise TempcastError(f"its rows cannot be split ({error}). Look for a stray quotation mark.") from error
        cells.index += self.first_line
        cells = cells.rename(columns=int)
        return cells.dropna(how="all") if cells.iloc[:, 0].hasnans else cells


def has_rows(text: bytes) -> bool:
    return DATED.search(text[:_HEAD_BYTES].decode(errors="ignore")) is not None


def find_table(text: bytes, lines_above: int = 0) -> Table:
    """The first table of readings in a text, running to the end of it."""
    refuse_other_formats(text)
    head = _WRAPPED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text[:_HEAD_BYTES].decode(errors="ignore"))
    lines = head.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    if len(lines[-1]) > LONGEST_LINE and lines[-1].count(_separator(lines[-1])) > MOST_COLUMNS:
        raise TempcastError(_TOO_WIDE)
    dated = _dated_lines(lines)
    typical = dated[(len(dated) - 1) * 2 // 3 + (len(dated) == 2)]  # past the titles, and short of any footer
    separator = _separator(lines[typical])
    rows = [split(line, separator) for line in lines[: typical + 1]]
    if max(map(len, rows)) > MOST_COLUMNS:
        raise TempcastError(_TOO_WIDE)
    top, main, end = _header_rows(rows)
    if separator == _SPACES and "  " in lines[typical].strip():
        if _has_spaces_in_cells(lines[typical], lines[main] if end else None):
            return find_table(re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +", b"", text)), lines_above)
        for at in range(top, end):
            if len(rows[at]) != len(rows[typical]):
                rows[at] = _by_position(lines[at], lines[typical])
    columns = _columns(rows[:main], rows[top:main], rows[main:end], rows[typical])
    first_rows = [split(lines[at], separator) for at in islice((at for at in dated if at >= end), _FIRST_ROWS)]
    sample, *first_rows = ((row + [""] * len(columns))[: len(columns)] for row in (rows[typical], *first_rows))
    notes = []
    if any(len(row) > 1 and is_stamp(row[0]) and starts_as_date(row[0]) for row in rows[:main]):
        notes.append(f"The dated rows above the header on line {lines_above + main + 1} were not read.")
    if (stop := _torn_line(text, separator)) < len(text):
        notes.append("The last line is cut short and was not read.")
    start, names = sum(len(line.encode()) + 1 for line in lines[:end]), rows[main] if end else []
    return Table(
        text=text,
        body_start=start,
        body_end=stop,
        first_line=lines_above + end + 1,
        separator=separator,
        head=text[:start].decode(errors="ignore"),
        preamble=rows[:main],
        names=names,
        columns=columns,
        sample=sample,
        first_rows=first_rows,
        notes=notes,
    )


def _dated_lines(lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that could be readings. Those above a clear header are titles."""
    dated = [number for number, line in enumerate(lines) if DATED.search(line) and not line.startswith("#")]
    if not dated:
        where = f" in its first {_HEAD_LINES:,} lines" * (len(lines) == _HEAD_LINES)
        raise TempcastError(f"it has no rows with a time and a reading{where}. Check that the export is complete.")
    for number, line in enumerate(lines[: min(dated[-1], _TITLE_LINES)]):
        if is_header(re.split(r"[\t;|,]", line[:LONGEST_LINE].replace('"', ""))[:MOST_COLUMNS]):
            return [below for below in dated if below > number]
    return dated


def _separator(line: str) -> str:
    """Judged on the start of one row, since titles, ragged rows and free text would each mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ",", _SPACES]
    start = re.sub(r"\"[^\"]*\"|['\"]", "x", line.strip(" "))[:80]
    return sniffer.sniff(start + " x", "".join(sniffer.preferred)).delimiter


def _has_spaces_in_cells(line: str, header: str | None) -> bool:
    """Whether wide gaps part the columns, while single spaces lie inside a time."""
    cells = re.split(r" {2,}", line.strip())
    fits = header is None or len(re.split(r" {2,}", header.strip())) == len(cells)
    return fits and any(re.fullmatch(r"\S+ \d\d?:[\d:]+( \w+)?", cell) for cell in cells)


def _by_position(heading: str, line: str) -> Row:
    """The words of a heading, each given to the cell of the line that it stands most nearly above."""
    spans = [cell.span() for cell in re.finditer(r"\S+", line)]
    words: list[Row] = [[] for _ in spans]
    for word in islice(re.finditer(r"[^\s#]+", heading), MOST_COLUMNS):
        overlaps = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        words[overlaps.index(max(overlaps))].append(word[0])
    return [" ".join(above) for above in words]


def split(line: str, separator: str) -> Row:
    line = line.lstrip("#") if not line.startswith(f"#{separator}") or separator == _SPACES else line
    line = line.strip() if separator == _SPACES else line
    cells = next(csv.reader([line[:LONGEST_LINE]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def is_heading(row: Row) -> bool:
    filled = [cell for cell in row if cell]
    if any(map(starts_as_date, filled)):
        return False
    return any(map(_WORD.search, filled)) and sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) <= len(filled) // 8


def is_header(row: Row) -> bool:
    """Whether a row names a time and something else that tempcast knows."""
    return is_heading(row) and _known(row) >= 4


def _known(row: Row) -> int:
    """How much a row looks like the names of a table of readings."""
    roles = {role_of(cell) for cell in row if cell and not parse_unit(cell)} - {None}
    return len(roles) + 2 * ("time" in roles and len(roles) > 1)


def _header_rows(rows: list[Row]) -> tuple[int, int, int]:
    """Where the header starts, its row of names, and where it ends. The last of `rows` is a typical reading."""
    runs = [list(run) for heading, run in groupby(range(len(rows) - 1), lambda at: is_heading(rows[at])) if heading]
    wide = [[at for at in run if len(rows[at]) > 1] for run in runs]
    blocks = [
        (run, max(reversed(named), key=lambda at: _known(rows[at])))
        for run, named in zip(runs, wide, strict=True)
        if named
    ]
    if not blocks:
        return 0, 0, 0
    # A file may hold a small table before the large one, or repeat its header where exports were joined.
    nearest = max(reversed(blocks), key=lambda block: min(_known(rows[block[1]]), 2))
    run, main = next(block for block in blocks if _words(rows[block[1]]) == _words(rows[nearest[1]]))
    return max(run[0], main - 1), main, run[-1] + 1


def _words(names: Row) -> list[str]:
    """What names say, apart from units and clocks."""
    return [role_of(name) or describe(0, name).words for name in names]


def _columns(preamble: list[Row], above: list[Row], header: list[Row], sample: Row) -> list[Column]:
    names, *below = header or [[f"column {number + 1}" for number in range(len(sample))]]
    legends = dict(filter(None, (_legend(" ".join(row)) for row in preamble)))

    def described(groups: Row) -> list[Column]:
        cells = enumerate(zip_longest(names, groups[: len(names)], *(row[: len(names)] for row in below), fillvalue=""))
        return [
            describe(at, name, group=group, below=under, legend=legends.get(fold(name), ""))
            for at, (name, group, *under) in cells
        ]

    columns = described([])
    # The row above is as likely a title, so it is read only if it settles which column is the temperature.
    if above and len(above[0]) == len(names):
        grouped = described(above[0])
        alone, together = ([column.position for column in read if column.role == "t2m"] for read in (columns, grouped))
        if together and not (len(alone) == 1 and alone[0] in together):
            return grouped
    return columns


def _legend(line: str) -> tuple[str, str] | None:
    """A line such as `T = Temperature (in 0.1 degrees Celsius)`."""
    match = re.match(r"(\w+)(?: *[=:] *|  +)(\D.*)", line)
    return (fold(match[1]), match[2]) if match and "(" in match[2] else None


def _torn_line(text: bytes, separator: str) -> int:
    """Where the whole lines end. A last line that a logger has not finished may lack digits of its last number."""
    *_, previous, last = ("\n" + text[-2 * LONGEST_LINE :].decode(errors="ignore")).split("\n")
    torn = DATED.search(last) and len(split(last, separator)) < len(split(previous, separator))
    return text.rfind(b"\n") + 1 if torn else len(text)
