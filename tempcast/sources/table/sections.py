"""A text that holds several tables, as when exports were joined. Each header governs the rows below it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from tempcast.core.errors import TempcastError
from tempcast.sources.table.labels import role_of
from tempcast.sources.table.layout import LONGEST_LINE, Row, Table, find_table, has_rows, is_header, is_heading, split
from tempcast.sources.table.stamps import starts_as_date

MOST_SECTIONS = 500

_MOST_MISSES = 100  # rows in a run that hold the header's word, after which it is taken for a word of the rows
_LONGEST_PREAMBLE = 200  # lines


def find_tables(text: bytes) -> list[Table]:
    """The main table, and the later ones that hold the same thermometer's readings."""
    whole = find_table(text)
    starts = list(_later_starts(whole))
    if not starts:
        return [whole]
    text = whole.text
    tables = [find_table(text[: starts[0]])] if has_rows(text[whole.body_start : starts[0]]) else []
    skipped, lines_above = [], text.count(b"\n", 0, starts[0])
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        part = text[start:stop]
        if has_rows(part.strip().rpartition(b"\n")[2]) or has_rows(part.strip().partition(b"\n")[2]):
            table = find_table(part, lines_above)
            if _continues(whole, table):
                tables.append(table)
            elif table.names:
                skipped.append(f"Another table, with other columns, starts on line {lines_above + 1} and was not read.")
        lines_above += part.count(b"\n")
    first, *others = tables or [whole]
    return [replace(first, notes=[*first.notes, *skipped[:3]]), *others]


def _continues(main: Table, later: Table) -> bool:
    needed = [column for column in main.columns if column.role == "t2m"] or main.columns
    return {column.words for column in needed} <= {column.words for column in later.columns}


def _later_starts(table: Table) -> Iterator[int]:
    """Where each later table starts, with the titles above its header."""
    position = next((at for at, name in enumerate(table.names) if role_of(name) in ("time", "year")), None)
    if position is None:
        return
    text, name = table.text, table.names[position]
    word = re.split(r"(?<=\w)\W", name)[0].encode()  # the rest may name a zone, which can change
    start, misses, count = table.body_start, 0, 0
    previous = _header_at(table, text.rfind(b"\n", 0, max(0, text.rfind(word, 0, start))) + 1, position)
    while misses < _MOST_MISSES and (found := text.find(word, start)) >= 0:
        begins = text.rfind(b"\n", 0, found) + 1
        line = text[begins : found + LONGEST_LINE].partition(b"\n")[0]
        row, start, misses = _cells(line, table), begins + len(line), misses + 1
        if not (is_header(row) or (name in row and is_heading(row) and sum(map(bool, row)) > 1)):
            continue
        top, header, misses = _above_titles(table, begins, position), _header_at(table, begins, position), 0
        # A header that merely comes again changes nothing, and is dropped with the other rows without a time.
        if header != previous or text[top:begins].strip():
            if (count := count + 1) >= MOST_SECTIONS:
                raise TempcastError(f"it is past the limit of {MOST_SECTIONS} tables in one file. Split it.")
            previous = header
            yield top


def _header_at(table: Table, begins: int, time_position: int) -> list[Row]:
    """A row of names with the rows under it, such as one of units."""
    rows = (_cells(line, table) for line in table.text[begins : begins + LONGEST_LINE].split(b"\n", 4)[:4])
    return list(takewhile(lambda row: any(row) and not _is_reading(row, time_position), rows))


def _is_reading(row: Row, time_position: int) -> bool:
    return time_position < len(row) and starts_as_date(row[time_position])


def _above_titles(table: Table, begins: int, time_position: int) -> int:
    """From the start of a header, back to the end of the last row of readings."""
    for _ in range(_LONGEST_PREAMBLE):
        above = table.text.rfind(b"\n", 0, begins - 1) + 1
        row = _cells(table.text[above : begins - 1], table)
        if above < table.body_start or _is_reading(row, time_position):
            break
        begins = above
    return begins


def _cells(line: bytes, table: Table) -> Row:
    return split(line.decode(errors="ignore"), table.separator)
