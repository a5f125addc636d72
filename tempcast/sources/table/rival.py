"""The table of a rival's forecasts: known_at, valid, t2m, and optionally quantiles named as ours."""

import re
from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import QUANTILE_NAMES
from tempcast.core.rival import RivalForecasts
from tempcast.sources.table.guidance import distinct_times, forecast_rows, keep_possible_values
from tempcast.sources.table.labels import Column
from tempcast.sources.table.layout import Table
from tempcast.sources.table.measures import POSSIBLE, measure
from tempcast.sources.table.rows import Rows, listed
from tempcast.sources.table.understood import Understood
from tempcast.sources.table.units import Unit

_QUANTILE = re.compile(r"(?:t2m )?q ?0?(\d+)")


@dataclass(frozen=True)
class RivalRows:
    forecasts: RivalForecasts
    answers: Answers  # what settles the next table of this layout
    understood: Understood


def read_rival(table: Table, typed: Answers, remembered: Answers) -> RivalRows:
    table = replace(table, columns=list(map(_with_quantile, table.columns)))
    rows, clock_used = forecast_rows(table, typed, remembered, "--rival", ("known_at", "valid", "t2m"))
    _check_one_forecaster(rows)
    unit = keep_possible_values(rows, ["t2m"])
    rows.cells = rows.cells.assign(**{name: _quantile(rows, name, unit) for name in QUANTILE_NAMES})
    quantiles = rows.cells[list(QUANTILE_NAMES)].to_numpy(float)
    crossed = (quantiles < np.fmax.accumulate(quantiles, axis=1)).any(axis=1)
    rows.excuse(crossed, "quantiles out of order", "q10 is the temperature with a 10% chance of a lower one.")
    rows.cells.loc[crossed, list(QUANTILE_NAMES)] = np.nan
    known_at, valid = distinct_times(rows)
    values = rows.cells[["t2m", *QUANTILE_NAMES]].to_numpy(float)
    return RivalRows(RivalForecasts(known_at, valid, values), rows.answers, rows.understood(clock_used))


def _with_quantile(column: Column) -> Column:
    match = _QUANTILE.fullmatch(column.words)
    return replace(column, role=f"q{match[1]}") if match else column


def _check_one_forecaster(rows: Rows) -> None:
    for column in rows.having("model", "station"):
        if len(names := rows[column].dropna().str.strip().unique().tolist()) > 1:
            raise TempcastError(
                f"a rival is one forecaster at one site, and the column {column.header!r} names {listed(names)}. "
                "Give each a file of its own."
            )
    ours = ", ".join(QUANTILE_NAMES)
    for column in rows.columns:
        if column.role and _QUANTILE.fullmatch(column.role) and column.role not in QUANTILE_NAMES:
            rows.notes.append(f"{column.header!r} was left out: the quantiles that are scored are {ours}.")


def _quantile(rows: Rows, name: str, unit: Unit | None) -> Floats:
    """It is read as a temperature would be, in the unit of t2m unless it states its own."""
    columns = [replace(column, role="t2m", implied=None) for column in rows.having(name)]
    alone = replace(rows, columns=columns, used={})
    if not (found := measure(alone, "t2m", unit)):
        return np.full(len(rows), np.nan)
    rows.used[name] = alone.used["t2m"]
    return np.where(POSSIBLE["t2m"].exclude(found.values), np.nan, found.values)
