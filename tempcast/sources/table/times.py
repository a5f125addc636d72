"""The time of each row: read from its cells, then moved to UTC."""

from dataclasses import replace

import numpy as np

from tempcast.core.clock import parse_zone
from tempcast.core.errors import TempcastError
from tempcast.sources.table import preamble, zones
from tempcast.sources.table.labels import Column
from tempcast.sources.table.rows import Rows
from tempcast.sources.table.stamps import Stamps


def keep_readable(rows: Rows, key: str, stamps: Stamps) -> None:
    """Put stamps beside the cells under `key`, and drop the rows without one."""
    if stamps.order:
        if rows.typed.dates not in (None, stamps.order):
            raise TempcastError(f"its dates fit --dates {stamps.order}, not {rows.typed.dates}.")
        rows.answers = replace(rows.answers, dates=stamps.order)
    missing = np.isnan(stamps.seconds)
    garbled = missing.copy()
    garbled[missing] = (
        stamps.texts[missing]
        .astype(str)
        .fillna("")
        .str.contains(r"^\W*\d.*\d|\d:\d\d\W*$" if not missing.all() else ".")
    )
    advice = "Write times as 2024-08-25 06:00, or name another column with --column time=HEADER."
    rows.excuse(garbled, "a time that cannot be read", advice, stamps.texts)
    rows.cells = rows.cells.assign(**{key: stamps.seconds, f"{key} zoned": stamps.zoned})
    rows.drop(missing, "without a time")
    if not len(rows):
        raise TempcastError("it has no rows with a time and a reading. Check that the export is complete.")


def move_to_utc(rows: Rows, key: str, columns: list[Column]) -> str:
    """Bring the stamps under `key` to UTC. Return the clock that they were on, in words."""
    seconds, local = rows.cells[key].to_numpy().copy(), ~rows.cells[f"{key} zoned"].to_numpy()
    if not local.any():
        return "each time has its own offset from UTC"
    headers = " ".join(column.header for column in columns)
    stated = preamble.zone_in(headers) or preamble.stated_zone(rows.table.preamble)
    if (name := stated or rows.typed.tz or rows.answers.tz) is None:
        which = "the times carry" if local.all() else f"the time on line {rows.lines[local][0]} carries"
        raise TempcastError(
            f"{which} no zone. Say which clock the logger used, e.g. --tz Europe/Berlin or --tz +01:00."
        )
    zone = parse_zone(name)
    if not stated:
        rows.answers = replace(rows.answers, tz=name)
    if stated and rows.typed.tz and str(parse_zone(rows.typed.tz)) != str(zone):
        rows.notes.append(f"The file states its own clock, so --tz {rows.typed.tz} was not applied to it.")
    standard = preamble.says_standard_time(" ".join([headers, *map(" ".join, rows.table.preamble)]))
    seconds[local] = zones.to_utc(seconds[local], zone, rows.lines[local], standard_time=standard and not stated)
    rows.cells = rows.cells.assign(**{key: seconds})
    if np.isnan(seconds).any():
        rows.notes.append(
            f"Line {rows.lines[np.isnan(seconds)][0]} is in an hour that {zone} repeats, but comes only once. "
            "If the logger keeps one clock all year, import again with its fixed offset as --tz."
        )
        rows.drop(np.isnan(seconds), "in the hour that the clocks repeat")
    return f"{zone}, {'stated in the file' if stated else 'from --tz' if rows.typed.tz else 'as answered before'}"
