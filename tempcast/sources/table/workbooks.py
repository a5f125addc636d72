"""The sheets of a workbook as text."""

import csv
import io
import re
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

lazy import python_calamine

from tempcast.core.errors import TempcastError

MOST_CELLS = 10_000_000  # from A1 to the last cell, as the empty ones take memory too

_XLSX_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')  # one that has a value
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def check_extent(archive: ZipFile) -> None:
    """Refuse a sheet with a stray cell far away, for which the reader would allocate gigabytes or abort."""
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml|content\.xml", name):
            continue
        with archive.open(name) as stream:
            for rows, columns in (_xlsx_extents if name.startswith("xl") else _ods_extents)(_parts(stream)):
                if rows * columns > MOST_CELLS:
                    raise TempcastError(
                        f"a sheet spans {rows:,} rows and {columns:,} columns, which is past the limit of "
                        f"{MOST_CELLS:,} cells. Delete any stray cell (Ctrl+End finds it), or save the sheet as CSV."
                    )


def sheet_texts(data: bytes) -> dict[str, bytes]:
    texts = {}
    try:
        with python_calamine.load_workbook(io.BytesIO(data)) as workbook:
            for name in workbook.sheet_names:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                text = io.StringIO()
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
                texts[name] = text.getvalue().encode()
    except python_calamine.CalamineError as error:
        raise TempcastError(f"the workbook cannot be read ({error}). Save it again, or as CSV.") from error
    return texts


def _cell(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else " ".join(str(value).split())


def _parts(stream: IO[bytes]) -> Iterator[bytes]:
    """The XML in pieces that each end with a whole tag."""
    rest = b""
    while more := stream.read(2**22):
        part, end, rest = (rest[-1000:] + more).rpartition(b">")
        yield part + end


def _xlsx_extents(parts: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """The rows and columns in use so far."""
    rows = columns = 0
    for cells in filter(None, map(_XLSX_CELL.findall, parts)):
        letters = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
        column = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
        rows, columns = max(rows, int(cells[-1][1])), max(columns, column)
        yield rows, columns


def _ods_extents(parts: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """The same for OpenDocument, whose cells have no address but a count of repeats."""
    row = column = columns = 0
    for kind, attributes in (tag for part in parts for tag in _ODS_TAG.findall(part)):
        count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
        if kind == b"-cell":
            column += count
            if b"value-type" in attributes:
                yield row, (columns := max(columns, column))
        else:
            row, column, columns = (row + count, 0, columns) if kind else (0, 0, 0)
