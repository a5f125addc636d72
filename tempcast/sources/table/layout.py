"""Finding the table in a text: its separator, its header, and what stands above that."""

import csv
import hashlib
import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path

import pandas as pd

from tempcast.core.errors import TempcastError
from tempcast.sources.table.labels import Column, describe, role_of
from tempcast.sources.table.preamble import stated_place, stated_zone
from tempcast.sources.table.stamps import is_stamp
from tempcast.sources.table.text import fold, read_texts
from tempcast.sources.table.units import parse_unit

MOST_COLUMNS = 1000

_HEAD_LINES, _HEAD_BYTES = 1000, 500_000
_LONGEST_LINE = 50_000
_DATED = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d[-/ ][^\W\d]{3,9}[-/ ]\d|\d:\d\d|(?<![\d.])((19|20)\d\d|\d{5,19})(?!\d)")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_STARTS_AS_DATE = re.compile(
    r"(?i)((mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*\W+)*\d"
)
_WRAPPED_CELL = re.compile(r'(?<![^,;\t\n])"[^"]{0,300}"(?![^,;\t\n])')
_WORD = re.compile(r"[^\W\d_]")
_SPACES = " "

Row = list[str]


@dataclass(frozen=True)
class Table:
    preamble: Sequence[Row]
    columns: Sequence[Column]
    sample: Row  # a typical row, as long as `columns`
    separator: str
    body: memoryview
    first_line: int  # of the body, counted from 1
    notes: Sequence[str]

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
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = pd.read_csv(
                    io.BytesIO(f"{header}\n".encode() + self.body),
                    sep=r"\s+" if self.separator == _SPACES else self.separator,
                    usecols=sorted({beyond, *(column.position for column in (*numbers, *texts, *times))}),
                    dtype={str(column.position): object for column in texts},
                    parse_dates=[str(column.position) for column in times],
                    date_format="ISO8601",
                    index_col=False,
                    skipinitialspace=f"{self.separator} ".encode() in self.body[:_HEAD_BYTES].tobytes(),
                    skip_blank_lines=False,
                )
        except pd.errors.ParserError as error:
            raise TempcastError(f"its rows cannot be split ({error}). Look for a stray quotation mark.") from error
        cells.index += self.first_line
        cells = cells.rename(columns=int)
        return cells.dropna(how="all") if cells.iloc[:, 0].hasnans else cells


def open_table(path: Path, sheet: str | None = None) -> Table:
    """The file's table. Of several sheets or zipped files, the named one or the only one that holds a table."""
    texts = read_texts(path)
    if len(texts) > 1:
        names = [sheet] if sheet and sheet in texts else [name for name, text in texts.items() if _holds_readings(text)]
        if len(names) != 1:
            raise TempcastError(f"say which part to read with --sheet: {', '.join(names or texts)}.")
        return _find_table(texts[names[0]])
    return _find_table(next(iter(texts.values()), b""))


def _holds_readings(text: bytes) -> bool:
    try:
        return any(column.role == "t2m" for column in _find_table(text).columns)
    except TempcastError:
        return False


def _find_table(text: bytes) -> Table:
    head = _WRAPPED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text[:_HEAD_BYTES].decode(errors="ignore"))
    lines = head.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    dated = [number for number, line in enumerate(lines) if _DATED.search(line) and not line.startswith("#")]
    if not dated:
        raise TempcastError("it has no rows with a time and a reading. Check that the export is complete.")
    typical = dated[(len(dated) - 1) * 2 // 3 + (len(dated) == 2)]  # past the titles, and short of any footer
    separator = _separator(lines[typical])
    if separator == _SPACES and _is_aligned(lines[typical]):
        return _find_table(re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +", b"", text)))
    rows = [_split(line, separator) for line in lines[: typical + 1]]
    if max(map(len, rows)) > MOST_COLUMNS:
        raise TempcastError(f"it is past the limit of {MOST_COLUMNS} columns. Export fewer.")
    top, main, end = _header_rows(rows)
    columns = _columns(rows[:main], rows[top:main], rows[main:end], rows[typical])
    sample = (rows[typical] + [""] * len(columns))[: len(columns)]
    start = sum(len(line.encode()) + 1 for line in lines[:end])
    stop, notes = None, []
    if any(len(row) > 1 and is_stamp(row[0]) and _STARTS_AS_DATE.match(row[0]) for row in rows[:main]):
        notes.append(f"The dated rows above the header on line {main + 1} were not read.")
    # Joined exports may differ in the clock or the place above their headers, and only the first one is read.
    joinable = not (stated_zone(rows[:main]) or stated_place(rows[:main]))
    if end and (stop := _next_table(text, start, separator, rows[main], joinable=joinable)):
        line = text.count(b"\n", 0, stop) + 1
        notes.append(f"Another table starts on line {line} and was not read. Give it a file of its own.")
    elif stop := _torn_line(text, separator):
        notes.append("The last line is cut short and was not read.")
    return Table(rows[:main], columns, sample, separator, memoryview(text)[start:stop], end + 1, notes)


def _separator(line: str) -> str:
    """Judged on the start of one row, since titles, ragged rows and free text would each mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ",", _SPACES]
    start = re.sub(r"\"[^\"]*\"|['\"]", "x", line.strip(" "))[:80]
    return sniffer.sniff(start + " x", "".join(sniffer.preferred)).delimiter


def _is_aligned(line: str) -> bool:
    """Whether wide gaps part the columns, while single spaces lie inside a time."""
    cells = re.split(r" {2,}", line.strip())
    return len(cells) > 1 and any(re.fullmatch(r"\S+ \d\d?:[\d:]+( \w+)?", cell) for cell in cells)


def _split(line: str, separator: str) -> Row:
    line = line.lstrip("#") if not line.startswith(f"#{separator}") or separator == _SPACES else line
    line = line.strip() if separator == _SPACES else line
    cells = next(csv.reader([line[:_LONGEST_LINE]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_heading(row: Row) -> bool:
    filled = [cell for cell in row if cell]
    if any(_STARTS_AS_DATE.match(cell) and _DATED.search(cell) for cell in filled):
        return False
    return any(map(_WORD.search, filled)) and sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) <= len(filled) // 8


def _known(row: Row) -> int:
    """How much a row looks like the names of a table of readings."""
    roles = {role_of(cell) for cell in row if cell and not parse_unit(cell)} - {None}
    return len(roles) + 2 * ("time" in roles and len(roles) > 1)


def _header_rows(rows: list[Row]) -> tuple[int, int, int]:
    """Where the header starts, its row of names, and where it ends. The last of `rows` is a typical reading."""
    runs = [list(run) for heading, run in groupby(range(len(rows) - 1), lambda at: _is_heading(rows[at])) if heading]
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
    run, main = next(block for block in blocks if rows[block[1]] == rows[nearest[1]])
    return max(run[0], main - 1), main, run[-1] + 1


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
    # The row above is as likely a title, so it is read only if the names cannot stand without it.
    if above and len(above[0]) == len(names) and sum(column.role == "t2m" for column in columns) != 1:
        grouped = described(above[0])
        return grouped if any(column.role == "t2m" for column in grouped) else columns
    return columns


def _legend(line: str) -> tuple[str, str] | None:
    """A line such as `T = Temperature (in 0.1 degrees Celsius)`."""
    match = re.match(r"(\w+)(?: *[=:] *|  +)(\D.*)", line)
    return (fold(match[1]), match[2]) if match and "(" in match[2] else None


def _next_table(text: bytes, start: int, separator: str, header: Row, *, joinable: bool) -> int | None:
    """Where another header starts, such as that of daily values after the hourly ones."""
    name = next((cell for cell in header if role_of(cell) in ("time", "year")), "")
    while name and (found := text.find(name.encode(), start)) >= 0:
        begins = text.rfind(b"\n", 0, found) + 1
        line = text[begins : found + _LONGEST_LINE].partition(b"\n")[0]
        row, start = _split(line.decode(errors="ignore"), separator), begins + len(line)
        if not _is_heading(row):
            return None  # the name is a word of the rows themselves
        if name in row and sum(map(bool, row)) > 1 and not (joinable and row == header):
            return begins
    return None


def _torn_line(text: bytes, separator: str) -> int | None:
    """Where a last line starts that a logger had not finished writing. Its last number may lack digits."""
    *_, previous, last = ("\n" + text[-2 * _LONGEST_LINE :].decode(errors="ignore")).split("\n")
    torn = _DATED.search(last) and len(_split(last, separator)) < len(_split(previous, separator))
    return text.rfind(b"\n") + 1 if torn else None
