"""From a file, or what came through a pipe, to its tables."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from tempcast.core.answers import Answers
from tempcast.core.clock import Instant
from tempcast.core.errors import TempcastError
from tempcast.sources.table import weewx
from tempcast.sources.table.contents import by_contents
from tempcast.sources.table.layout import Table, find_table
from tempcast.sources.table.questions import Question
from tempcast.sources.table.sections import find_tables
from tempcast.sources.table.stamps import starts_as_date
from tempcast.sources.table.text import read_texts, unpack


def open_tables(source: Path | bytes, sheets: Collection[str] = (), after: Instant = 0) -> list[Table]:
    """Of several sheets or zipped files, the first that `sheets` names, or the only one with temperatures.

    `after` leaves out the older rows of a database.
    """
    if isinstance(source, Path) and weewx.is_archive(source):
        return find_tables(weewx.read_archive(source, after))
    texts = read_texts(source) if isinstance(source, Path) else unpack(source)
    if len(texts) <= 1:
        return find_tables(next(iter(texts.values()), b""))
    name = next((name for name in sheets if name in texts), None) or _only_one_with_readings(texts)
    return [replace(table, sheet=name) for table in find_tables(texts[name])]


def under_known_header(table: Table, heads: Collection[str]) -> Table:
    """Give rows without a header the one that the site's earlier files had, if they leave no doubt which."""
    first_row = table.text.strip().partition(b"\n")[0] + b"\n"
    fitting = {}
    for head in heads:
        known = find_table(head.encode() + first_row)
        times = [column for column in by_contents(known) if column.role in ("time", "year")][:1]
        if len(known.names) == len(table.columns) and any(starts_as_date(table.sample[at.position]) for at in times):
            meaning = tuple((column.role, column.stated or column.implied) for column in known.columns)
            fitting[meaning] = known
    if len(fitting) != 1:
        return table
    (known,) = fitting.values()
    return replace(table, preamble=known.preamble, columns=known.columns)


def _only_one_with_readings(texts: Mapping[str, bytes]) -> str:
    names = [name for name, text in texts.items() if _holds_readings(text)]
    if len(names) != 1:
        choices = (Answers(sheet=name) for name in names or texts)
        raise Question(f"say which part to read with --sheet: {', '.join(names or texts)}.", *choices)
    return names[0]


def _holds_readings(text: bytes) -> bool:
    try:
        return any(column.role == "t2m" for column in find_table(text).columns)
    except TempcastError:
        return False
