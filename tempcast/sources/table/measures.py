"""One measured quantity of a table: its column, its unit, and its values in ours."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Mask
from tempcast.core.errors import TempcastError
from tempcast.core.quality import LIMITS, Limits
from tempcast.sources.table import names
from tempcast.sources.table.labels import Column
from tempcast.sources.table.numbers import Numbers, parse_numbers
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rows import Rows, listed
from tempcast.sources.table.units import KINDS, UNITS, Unit, parse_unit

POSSIBLE = LIMITS | {
    "humidity": Limits(0, 105),
    "cloud": Limits(-5, 105),
    "wind": Limits(0, 115),
    "direction": Limits(0, 360),
}

# Loggers write these for "missing". Each counts as that only where it would be freak weather.
_MARKS = (
    99,
    99.9,
    99.99,
    990,
    999,
    999.9,
    999.99,
    6999,
    7999,
    8888,
    9999,
    9999.9,
    9999.99,
    32767,
    32768,
    99999,
    999999,
)
_ORDINARY = POSSIBLE | {"t2m": Limits(-70, 60), "d2m": Limits(-70, 40), "wind": Limits(0, 40), "tp": Limits(0, 90)}
_IN_ANOTHER_SCALE = {"humidity": 1.05, "direction": 36}  # if never higher: shares of one, or tens of degrees
_OPENING = 24  # values
_MOST_UNITS = 50
_GOES_WITHOUT_SAYING = {"humidity": "%", "cloud": "%", "direction": "degree"}


@dataclass(frozen=True)
class Measure:
    column: Column
    unit: Unit
    values: Floats
    stated: bool  # the file itself gives the unit


def measure(rows: Rows, role: str, unit_if_silent: Unit | None = None) -> Measure | None:
    """None if no column has values for the role. Anything in doubt is an error."""
    filled = [(column, parse_numbers(rows[column], role)) for column in rows.having(role)]
    filled = [(column, numbers) for column, numbers in filled if (~np.isnan(numbers.values) | numbers.garbled).any()]
    if not filled:
        return None
    (column, numbers), *rivals = [pair for pair in filled if pair[0].rank == max(other.rank for other, _ in filled)]
    if rivals:
        columns = [column, *(rival for rival, _ in rivals)]
        headers = listed([other.header for other in columns])
        message = f"several columns could be {role}: {headers}. Choose with --column {role}=HEADER."
        raise Question(message, *rows.choices(role, columns))
    fault = f"a value of {column.header!r} that is not a number"
    rows.excuse(numbers.garbled, fault, "Write it as -2.5, or leave the cell empty.", rows[column])

    numbers = replace(numbers, units=numbers.units or _units_in_a_column(rows, role, column))
    unit, why = _unit(rows, role, column, numbers, unit_if_silent)
    values = unit.to_ours(numbers.values)
    for own, cells in numbers.units.items():
        values[cells] = own.to_ours(numbers.values[cells])
    freaks = np.flatnonzero(_ORDINARY[role].exclude(values))
    values[freaks[np.isin(np.abs(numbers.values[freaks]), _MARKS)]] = np.nan
    if role == "tp":
        values[(values < 0) & (values >= -0.1)] = 0  # rounding, or a mark for a trace
    if role not in rows.typed.units and (role, rows.answers.rain) != ("tp", "total"):  # a total has no upper bound
        _check_plausible(role, column, unit, numbers.values, values, sure=bool(why or column.stated))
    units = " and ".join(map(str, numbers.units)) if len(numbers.units) > 1 else unit
    rows.used[role] = f"{column.header!r} in {units}{why}"
    return Measure(column, unit, values, stated=bool(numbers.units or column.stated))


def measure_if_clear(rows: Rows, role: str, unit_if_silent: Unit | None = None) -> Measure | None:
    """The temperature is worth having without the rest, so doubt here is a note, unless the user asked for this."""
    try:
        return measure(rows, role, unit_if_silent)
    except TempcastError as error:
        if role in {*rows.typed.columns, *rows.typed.units}:
            raise
        rows.notes.append(f"{role} was left out: {error}")
        return None


def _units_in_a_column(rows: Rows, role: str, measured: Column) -> dict[Unit, Mask]:
    """The rows that each unit governs, by the nearest column that names units of this kind."""
    after = measured.position + 0.5
    nearest_first = sorted(rows.having("unit", "unit system"), key=lambda column: abs(column.position - after))
    for column in nearest_first:
        which, cells = pd.factorize(rows[column].ffill())
        governed: dict[Unit, Mask] = {}
        for at, cell in enumerate(cells[:_MOST_UNITS]):
            system = names.UNIT_SYSTEMS.get(cell.strip().removesuffix(".0"), ()) if column.role != "unit" else [cell]
            for unit in filter(None, map(parse_unit, system)):
                if unit.measures(role):
                    governed[unit] = governed.get(unit, False) | (which == at)
        if governed:
            return governed
    return {}


def _unit(rows: Rows, role: str, column: Column, numbers: Numbers, unit_if_silent: Unit | None) -> tuple[Unit, str]:
    """The unit, and its ground if that is not the file's own word."""
    answered = parse_unit(rows.answers.units.get(role, ""))
    stated = next(iter(numbers.units), None) or column.stated
    if stated and role == "sp" and stated.name == "inch":
        stated = parse_unit("inHg")
    if stated:
        if not stated.measures(role):
            raise TempcastError(f"{column.header!r} is in {stated}, so it cannot be {role}. Check --column.")
        if role in rows.typed.units and answered and replace(answered, hourly=stated.hourly) != stated:
            if replace(answered, scale=1) == stated:  # a header may name the degree and omit the tenth
                return answered, " (from --unit)"
            message = f"{column.header!r} says {stated}, but --unit says {answered}. Correct one of them."
            raise Question(message, Answers(units={role: stated.spelling}))
        return stated, ""
    if answered:
        return answered, " (from --unit)" if role in rows.typed.units else " (as answered before)"
    if unit_if_silent and unit_if_silent != column.implied and (column.implied is None or column.words == role):
        return unit_if_silent, " (like the temperature)"
    if unit := column.implied or parse_unit(_GOES_WITHOUT_SAYING.get(role, "")):
        return unit, ""
    # The few countries that use Fahrenheit all write a decimal point.
    if role == "t2m" and numbers.decimal_comma and (celsius := parse_unit("degC")):
        return celsius, " (as it has decimal commas)"
    message = f"{column.header!r} names no unit. Give it with {_unit_options(role)}."
    raise Question(message, *_likely_units(role, numbers.values))


def _check_plausible(role: str, column: Column, unit: Unit, written: Floats, values: Floats, *, sure: bool) -> None:
    """Refuse values that are mostly impossible, unless they start well: then a sensor has failed part-way."""
    too_small = role in _IN_ANOTHER_SCALE and 0 < np.nanmax(values, initial=0) <= _IN_ANOTHER_SCALE[role]
    impossible = POSSIBLE[role].exclude(values)
    if impossible.any():
        impossible = impossible[(values != 0) & ~np.isnan(values)]
    wrong = impossible.mean() > 0.5 and (role != "t2m" or impossible[:_OPENING].mean() > 0.5)
    if (too_small and not sure) or wrong:
        raise Question(
            f"the values of {column.header!r} cannot be in {unit}. "
            f"Give the unit with {_unit_options(role)}, or another column with --column {role}=HEADER.",
            *_likely_units(role, written),
        )


def _likely_units(role: str, written: Floats) -> list[Answers]:
    """The units in which most values are possible, those first that make them most ordinary."""
    known = written[~np.isnan(written)][:: 1 + len(written) // 1000]
    spellings = [name for name, kind, _ in UNITS if kind == KINDS[role]] + ["0.1degC"] * (role == "t2m")
    values = {name: unit.to_ours(known) for name in spellings if (unit := parse_unit(name))}
    possible = [name for name in values if 2 * POSSIBLE[role].exclude(values[name]).sum() <= len(known)]
    possible.sort(key=lambda name: _ORDINARY[role].exclude(values[name]).sum() > len(known) / 20)
    return [Answers(units={role: name}) for name in possible]


def _unit_options(role: str) -> str:
    first, *others = (name for name, kind, _ in UNITS if kind == KINDS[role])
    others += [f"0.1{first} for tenths"] * (role == "t2m")
    return f"--unit {role}={first}" + (f" (or {', '.join(others)})" if others else "")
