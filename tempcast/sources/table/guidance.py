"""The table of guidance: known_at, valid, model, t2m, and optionally d2m, wind, cloud and direction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tempcast.core import clock
from tempcast.core.answers import Answers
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
from tempcast.sources.table.units import parse_unit

MOST_MODELS = 50

_REQUIRED = ("known_at", "valid", "model", "t2m")


@dataclass(frozen=True)
class GuidanceRows:
    guidance: Guidance
    answers: Answers  # what settles the next table of this layout
    understood: Understood


def read_guidance(table: Table, typed: Answers, remembered: Answers) -> GuidanceRows:
    # Here, unlike in a table of readings, these two names have a fixed meaning.
    columns = [replace(column, role="valid") if column.words == "valid" else column for column in table.columns]
    columns = [replace(column, implied=parse_unit("m/s")) if column.words == "wind" else column for column in columns]
    rows = load_rows(replace(table, columns=columns), typed, remembered)
    if absent := [role for role in _REQUIRED if not rows.having(role)]:
        raise TempcastError(
            f"guidance needs the columns {', '.join(_REQUIRED)}, and it lacks {', '.join(absent)}. "
            "Name one with --column, or leave out --guidance if these are readings."
        )
    for role in ("known_at", "valid"):
        column = rows.having(role)[0]
        rows.used[role] = repr(column.header)
        times.keep_readable(rows, role, parse_stamps(rows[column], rows.answers.dates))
        clock_used = times.move_to_utc(rows, role, [column])
    between = rows.cells["valid"].to_numpy() % HOUR != 0
    rows.excuse(between, "a valid time between UTC hours", "Give guidance for whole UTC hours.")
    rows.drop(between, "valid between hours")
    rows.drop(rows.cells["known_at"].to_numpy() > clock.now(), IN_THE_FUTURE)
    _keep_named_models(rows)
    _keep_possible_values(rows)
    key = ["model", "known_at", "valid"]
    rows.drop(rows.cells.duplicated(key, keep="last").to_numpy(), "repeated by a later row")
    if not len(rows):
        raise TempcastError("no row has a temperature that was known by now. Check the column known_at.")

    model, models = pd.factorize(rows.cells["model"], sort=True)
    known_at, valid = rows.cells[key[1:]].to_numpy(np.int64).T
    if (known_at > valid).all():
        raise TempcastError("every row became known after its valid time. Are known_at and valid swapped?")
    rows.used["model"] = ", ".join(models)
    values = rows.cells.reindex(columns=FIELDS).to_numpy(float)
    guidance = Guidance(tuple(models), model, known_at, valid // HOUR, values)
    return GuidanceRows(guidance, rows.answers, rows.understood(clock_used))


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


def _keep_possible_values(rows: Rows) -> None:
    t2m = measure(rows, "t2m")
    fields = {"t2m": np.full(len(rows), np.nan)}
    for role in FIELDS if t2m else ():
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
