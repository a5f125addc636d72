"""The time of each row: read from its cells, moved to UTC, and checked against its neighbours and the clock."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tempcast.core import clock
from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Mask
from tempcast.core.clock import HOUR, parse_zone
from tempcast.core.errors import TempcastError
from tempcast.sources.hourly import TOLERANCE, usual_step
from tempcast.sources.table import preamble, zones
from tempcast.sources.table.labels import Column
from tempcast.sources.table.questions import Question, WhichZone
from tempcast.sources.table.rows import Rows
from tempcast.sources.table.stamps import Stamps
from tempcast.sources.table.understood import IN_REPEATED_HOUR, IN_THE_FUTURE

_CLOCK_SLACK = 5 * 60  # seconds that a logger may be ahead of this machine
_NEIGHBOURS = 9  # rows, around and with the one that is judged
_OFFSET = re.compile(r"\s*([+-]?)(1[0-4]|0?\d)(?::?([0-5]\d))?\s*")


def keep_readable(rows: Rows, key: str, stamps: Stamps) -> None:
    """Put stamps beside the cells under `key`, and drop the rows without one."""
    if stamps.order:
        if rows.typed.dates not in (None, stamps.order):
            raise Question(
                f"its dates fit --dates {stamps.order}, not {rows.typed.dates}.", Answers(dates=stamps.order)
            )
        rows.answers = replace(rows.answers, dates=stamps.order)
    missing = np.isnan(stamps.seconds)
    if missing.any():
        garbled = missing.copy()
        attempted = "." if missing.all() else r"^\W*\d.*\d|\d:\d\d\W*$"
        garbled[missing] = stamps.texts[missing].astype(str).fillna("").str.contains(attempted)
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
    told = []
    for name, governed in _stated_zones(rows, headers).items():
        if (governed := governed & local).any():
            seconds[governed] = _in_stated_zone(rows, seconds[governed], name, governed)
            local &= ~governed
            told.append(f"{parse_zone(name)}, stated in the file")
    if local.any():
        if (answer := rows.typed.tz or rows.answers.tz) is None:
            which = "the times carry" if local.all() else f"the time on line {rows.lines[local][0]} carries"
            raise WhichZone(
                f"{which} no zone. Say which clock the logger used, e.g. --tz Europe/Berlin or --tz +01:00."
            )
        rows.answers = replace(rows.answers, tz=answer)
        standard = preamble.says_standard_time(" ".join([headers, *map(" ".join, rows.table.preamble)]))
        seconds[local] = zones.to_utc(seconds[local], parse_zone(answer), rows.lines[local], standard_time=standard)
        told.append(f"{parse_zone(answer)}, {'from --tz' if rows.typed.tz else 'as answered before'}")
    rows.cells = rows.cells.assign(**{key: seconds})
    if np.isnan(seconds).any():
        rows.notes.append(
            f"Line {rows.lines[np.isnan(seconds)][0]} is in an hour that the clocks repeat, but comes only once. "
            "If the logger keeps one clock all year, import again with its fixed offset as --tz."
        )
        rows.drop(np.isnan(seconds), IN_REPEATED_HOUR)
    return "; ".join(told)


def drop_strays(rows: Rows) -> None:
    """Drop rows that a wrong clock has put far from their neighbours, unless they fill a gap there."""
    seconds = rows.cells["time"].to_numpy()
    rising = (np.diff(seconds) >= 0).mean() if len(seconds) >= _NEIGHBOURS else 1
    if not 0.8 < max(rising, 1 - rising) < 1:  # in order, or in no order at all
        return
    around = pd.Series(seconds).rolling(_NEIGHBOURS, center=True).median().to_numpy()
    stray = np.abs(seconds - around) > max(HOUR, _NEIGHBOURS // 2 * usual_step(seconds.astype(np.int64)))
    others = np.sort(seconds[~stray])
    after = np.searchsorted(others, seconds[stray]).clip(1, len(others) - 1)
    stray[stray] = np.minimum(seconds[stray] - others[after - 1], others[after] - seconds[stray]) <= TOLERANCE
    if stray.any():
        rows.notes.append(f"Left out: a time far from its neighbours, first on line {rows.lines[stray][0]}.")
        rows.drop(stray, "far out of order")


def drop_future(rows: Rows) -> None:
    ahead = rows.cells["time"].to_numpy() - clock.now()
    future = ahead > _CLOCK_SLACK
    if future.any():
        cause = (
            f"up to {ahead.max() / HOUR:,.1f} h in the future. Either the logger's clock is fast, "
            f"or this machine's clock ({clock.iso_instant(clock.now())}) is slow, or --tz or --dates is wrong."
        )
        if future.all():
            raise TempcastError(f"all of its times are {cause}")
        rows.notes.append(f"Left out: {future.sum():,} rows with times {cause}")
        rows.drop(future, IN_THE_FUTURE)


def _stated_zones(rows: Rows, headers: str) -> dict[str, Mask]:
    """Each clock that the file names, with the rows that it governs. Earlier ones count first."""
    everywhere = np.ones(len(rows), bool)
    if name := preamble.zone_in(headers):
        return {name: everywhere}
    stated: dict[str, Mask] = {}
    for column in rows.having("zone")[:1]:
        which, cells = pd.factorize(rows[column])
        names = np.array([*map(_zone_of, cells), ""])[which]
        stated = {name: names == name for name in map(str, np.unique(names)) if name}
    if name := preamble.stated_zone(rows.table.preamble):
        stated = {other: governed for other, governed in stated.items() if other != name} | {name: everywhere}
    return stated


def _zone_of(cell: str) -> str:
    if offset := _OFFSET.fullmatch(cell):
        return f"{offset[1] or '+'}{offset[2]}:{offset[3] or '00'}"
    return preamble.zone_in(cell) or ""


def _in_stated_zone(rows: Rows, wall: Floats, name: str, governed: Mask) -> Floats:
    if (typed := rows.typed.tz) and str(parse_zone(typed)) != str(parse_zone(name)):
        note = f"The file says that its times are in {parse_zone(name)}, so --tz {typed} was not applied to them."
        rows.notes.append(note)
    try:
        return zones.to_utc(wall, parse_zone(name), rows.lines[governed])
    except Question as question:  # --tz would not be applied, so it is no way out
        raise TempcastError(f"{question} The file states {name} itself: correct that, or remove it.") from question
