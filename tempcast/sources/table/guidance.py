"""The table of guidance: known_at, valid, model, t2m, and optionally d2m, wind, cloud and direction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tempcast.core import clock
from tempcast.core.answers import Answers
from tempcast.core.arrays import Ints
from tempcast.core.clock import HOUR
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.site import check_name
from tempcast.sources.table import times
from tempcast.sources.table.layout import Table
from tempcast.sources.table.measures import POSSIBLE, measure, measure_if_clear
from tempcast.sources.table.rows import Rows, load_rows
from tempcast.sources.table.stamps import parse_stamps
from tempcast.sources.table.understood import IN_THE_FUTURE, Understood
from tempcast.sources.table.units import Unit, parse_unit

MOST_MODELS = 50

_REQUIRED = ("known_at", "valid", "model", "t2m")


@dataclass(frozen=True)
class GuidanceRows:
    guidance: Guidance
    answers: Answers  # what settles the next table of this layout
    understood: Understood


def read_guidance(table: Table, typed: Answers, remembered: Answers) -> GuidanceRows:
    rows, clock_used = forecast_rows(table, typed, remembered, "--guidance", _REQUIRED)
    _keep_named_models(rows)
    keep_possible_values(rows, FIELDS)
    known_at, valid = distinct_times(rows, "model")
    model, models = pd.factorize(rows.cells["model"], sort=True)
    rows.used["model"] = ", ".join(models)
    values = rows.cells.reindex(columns=FIELDS).to_numpy(float)
    guidance = Guidance(tuple(models), model, known_at, valid, values)
    return GuidanceRows(guidance, rows.answers, rows.understood(clock_used))


def forecast_rows(
    table: Table, typed: Answers, remembered: Answers, option: str, required: Sequence[str]
) -> tuple[Rows, str]:
    """The rows of any table of forecasts that were known by now, with both times in UTC, and the clock they were on."""
    # Here, unlike in a table of readings, these two names have a fixed meaning.
    columns = [replace(column, role="valid") if column.words == "valid" else column for column in table.columns]
    columns = [replace(column, implied=parse_unit("m/s")) if column.words == "wind" else column for column in columns]
    rows = load_rows(replace(table, columns=columns), typed, remembered)
    if absent := [role for role in required if not rows.having(role)]:
        raise TempcastError(
            f"{option} needs the columns {', '.join(required)}, and it lacks {', '.join(absent)}. "
            f"Name one with --column, or leave out {option} if these are readings."
        )
    for role in ("known_at", "valid"):
        column = rows.having(role)[0]
        rows.used[role] = repr(column.header)
        times.keep_readable(rows, role, parse_stamps(rows[column], rows.answers.dates))
        clock_used = times.move_to_utc(rows, role, [column])
    between = rows.cells["valid"].to_numpy() % HOUR != 0
    rows.excuse(between, "a valid time between UTC hours", "Give forecasts for whole UTC hours.")
    rows.drop(between, "valid between hours")
    rows.drop(rows.cells["known_at"].to_numpy() > clock.now(), IN_THE_FUTURE)
    return rows, clock_used


def distinct_times(rows: Rows, *apart: str) -> tuple[Ints, Ints]:
    """Keep the last of the rows that agree in both times and in these columns. Return known_at and the valid hour."""
    key = ["known_at", "valid"]
    rows.drop(rows.cells.duplicated([*key, *apart], keep="last").to_numpy(), "repeated by a later row")
    if not len(rows):
        raise TempcastError("no row has a temperature that was known by now. Check the column known_at.")
    known_at, valid = rows.cells[key].to_numpy(np.int64).T
    if (known_at > valid).all():
        raise TempcastError("every row became known after its valid time. Are known_at and valid swapped?")
    return known_at, valid // HOUR


def _keep_named_models(rows: Rows) -> None:
    cells = rows[rows.having("model")[0]]
    names = {cell: cell.strip() for cell in cells.dropna().unique() if cell.strip()}
    if len(set(names.values())) > MOST_MODELS:
        raise TempcastError(f"it is past the limit of {MOST_MODELS} models. Average an ensemble's members first.")
    for name in names.values():
        try:
            check_name(name, "model name")
        except UsageError as error:
            raise TempcastError(str(error)) from None
    rows.cells = rows.cells.assign(model=cells.map(names))
    nameless = rows.cells["model"].isna().to_numpy()
    rows.excuse(nameless, "no model", "Name the weather model in every row.")
    rows.drop(nameless, "without a model")


def keep_possible_values(rows: Rows, roles: Sequence[str]) -> Unit | None:
    """Return the unit of the temperature."""
    t2m = measure(rows, "t2m")
    fields = {"t2m": np.full(len(rows), np.nan)}
    for role in roles if t2m else ():
        found = t2m if role == "t2m" else measure_if_clear(rows, role, t2m.unit if t2m and role == "d2m" else None)
        if found:
            impossible = POSSIBLE[role].exclude(found.values)
            fields[role] = np.where(impossible, np.nan, found.values)
            if impossible.any():
                rows.notes.append(
                    f"Left out: {impossible.sum():,} impossible {role}, first on line {rows.lines[impossible][0]}."
                )
    rows.cells = rows.cells.assign(**fields)
    rows.drop(np.isnan(fields["t2m"]), "without a possible temperature")
    return t2m.unit if t2m else None
