"""Keeping the readings of different stations apart."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.core.errors import TempcastError
from tempcast.sources.table.labels import Column
from tempcast.sources.table.numbers import parse_numbers
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rows import CHOSEN, Rows, listed
from tempcast.sources.table.text import fold

_WANDER = 0.02  # degrees that the coordinates of one station may differ by
_CLASHES, _CLASHING_SHARE = 3, 0.2  # beyond both, repeated times are no corrections


def keep_one_station(rows: Rows) -> None:
    labels = {column: _labels(rows[column]) for column in rows.having("station")}
    labels = {column: cells for column, cells in labels.items() if _names_stations(rows, column, cells)}
    wanted = rows.answers.station
    if not labels:
        if rows.typed.station:
            raise TempcastError("no column names a station. Point to it with --column station=HEADER.")
        return
    if wanted is not None:
        spellings = {fold(wanted), fold(wanted).lstrip("0")}
        for column, cells in labels.items():
            matches = [name for name in cells.categories if {fold(name), fold(name).lstrip("0")} & spellings]
            if matches:
                rows.used["station"] = f"{matches[0]} in {column.header!r}"
                others = ~cells.isin(matches) & (cells.notna() | (len(cells.categories) > len(matches)))
                rows.drop(np.asarray(others), "of other stations")
                return
    column = max(labels, key=lambda column: len(labels[column].categories))
    names = list(labels[column].categories)
    if wanted is not None:
        asked = f"{wanted!r}" if rows.typed.station else f"{wanted!r}, which this site's earlier files were from"
        raise TempcastError(f"it holds {listed(names)}, but not {asked}. Choose with --station, or use a new --site.")
    if len(names) > 1:
        raise Question(
            f"it holds {len(names)} stations: {listed(names)}. Choose one with --station NAME.",
            *(Answers(station=name) for name in pd.Series(labels[column]).value_counts().index),
        )
    rows.used["station"] = f"{names[0]} in {column.header!r}"
    rows.answers = replace(rows.answers, station=names[0])


def _names_stations(rows: Rows, column: Column, cells: pd.Categorical[str]) -> bool:
    """Some columns only look as if they did: they number the rows, or list the stations that fed each one."""
    if column.rank == CHOSEN or not len(cells.categories):
        return bool(len(cells.categories))
    if column.words == "id" and len(cells.categories) == len(rows):
        return False
    if len(cells.categories) == 1:
        return column.words != "stations"
    reports = pd.DataFrame({"hour": rows.cells["time"].to_numpy() // HOUR, "label": cells.codes}).drop_duplicates()
    if reports["hour"].duplicated().mean() > _CLASHING_SHARE:  # stations report side by side
        return True
    one_place = any(rows[other].nunique() == 1 for other in rows.having("station", "place"))
    return not (one_place or column.words == "stations" or any("," in label for label in cells.categories))


def place_in_columns(rows: Rows) -> tuple[float, float] | None:
    axes = [
        parse_numbers(rows[column], "direction").values
        for role in ("latitude", "longitude")
        for column in rows.having(role)[:1]
    ]
    if len(axes) < 2 or any(np.isnan(axis).all() for axis in axes):
        return None
    if any(np.nanmax(axis) - np.nanmin(axis) > _WANDER for axis in axes):
        raise TempcastError(
            "its rows are for several places. Keep one in the file, "
            "or choose with --column station=HEADER and --station VALUE."
        )
    north, east = (round(float(np.nanmedian(axis)), 5) for axis in axes)
    return north, east


def count_clashes(seconds: Ints, t2m: Floats) -> int:
    """How many times come again with another temperature. Many mean that series are mixed."""
    if (seconds[1:] > seconds[:-1]).all():
        return 0
    known = ~np.isnan(t2m)
    order = np.argsort(seconds[known], kind="stable")
    clashes = int(((np.diff(seconds[known][order]) == 0) & (np.diff(t2m[known][order]) != 0)).sum())
    if clashes > max(_CLASHES, _CLASHING_SHARE * known.sum()):
        raise TempcastError(
            f"{clashes:,} rows repeat a time with another temperature. If it holds several sensors or quantities, "
            "choose with --column station=HEADER and --station VALUE. Otherwise its times lack minutes or AM/PM."
        )
    return clashes


def _labels(cells: pd.Series[str]) -> pd.Categorical[str]:
    which, distinct = pd.factorize(cells)
    first_spelling = {fold(name): name.strip() or None for name in reversed(distinct)}
    tidy, names = pd.factorize(pd.Index([first_spelling[fold(name)] for name in distinct], dtype=object))
    return pd.Categorical.from_codes(np.append(tidy, -1)[which], names)
