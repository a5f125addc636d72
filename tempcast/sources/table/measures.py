"""One measured quantity of a table: its column, its unit, and its values in ours."""

from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.errors import TempcastError
from tempcast.core.quality import LIMITS, Limits
from tempcast.sources.table.labels import Column
from tempcast.sources.table.numbers import Numbers, parse_numbers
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
_GOES_WITHOUT_SAYING = {"humidity": "%", "cloud": "%", "direction": "degree"}


@dataclass(frozen=True)
class Measure:
    column: Column
    unit: Unit
    values: Floats
    remembered: bool  # the unit is an answer from an earlier import


def measure(rows: Rows, role: str, unit_if_silent: Unit | None = None) -> Measure | None:
    """None if no column has values for the role. Anything in doubt is an error."""
    filled = [(column, parse_numbers(rows[column], role)) for column in rows.having(role)]
    filled = [(column, numbers) for column, numbers in filled if (~np.isnan(numbers.values) | numbers.garbled).any()]
    if not filled:
        return None
    (column, numbers), *rivals = [pair for pair in filled if pair[0].rank == max(other.rank for other, _ in filled)]
    if rivals:
        headers = listed([other.header for other in (column, *(rival for rival, _ in rivals))])
        raise TempcastError(f"several columns could be {role}: {headers}. Choose with --column {role}=HEADER.")
    fault = f"a value of {column.header!r} that is not a number"
    rows.excuse(numbers.garbled, fault, "Write it as -2.5, or leave the cell empty.", rows[column])

    unit, why = _unit(rows, role, column, numbers, unit_if_silent)
    values = unit.to_ours(numbers.values)
    for own, cells in numbers.units.items():
        values[cells] = own.to_ours(numbers.values[cells])
    freaks = np.flatnonzero(_ORDINARY[role].exclude(values))
    values[freaks[np.isin(np.abs(numbers.values[freaks]), _MARKS)]] = np.nan
    if role == "tp":
        values[(values < 0) & (values >= -0.1)] = 0  # rounding, or a mark for a trace
    _check_plausible(role, column, unit, values, sure=bool(why or column.stated))
    rows.used[role] = f"{column.header!r} in {unit}{why}"
    return Measure(column, unit, values, role in rows.answers.units.keys() - rows.typed.units.keys() and bool(why))


def measure_if_clear(rows: Rows, role: str, unit_if_silent: Unit | None = None) -> Measure | None:
    """The temperature is worth having without the rest, so doubt here is a note, unless the user asked for this."""
    try:
        return measure(rows, role, unit_if_silent)
    except TempcastError as error:
        if role in {*rows.typed.columns, *rows.typed.units}:
            raise
        rows.notes.append(f"{role} was left out: {error}")
        return None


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
            raise TempcastError(f"{column.header!r} says {stated}, but --unit says {answered}. Correct one of them.")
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
    raise TempcastError(f"{column.header!r} names no unit. Give it with {_unit_options(role)}.")


def _check_plausible(role: str, column: Column, unit: Unit, values: Floats, *, sure: bool) -> None:
    telling = np.count_nonzero(values) - np.isnan(values).sum()
    too_small = role in _IN_ANOTHER_SCALE and 0 < np.nanmax(values, initial=0) <= _IN_ANOTHER_SCALE[role]
    if (too_small and not sure) or 2 * np.count_nonzero(values[POSSIBLE[role].exclude(values)]) > telling:
        raise TempcastError(
            f"the values of {column.header!r} cannot be in {unit}. "
            f"Give the unit with {_unit_options(role)}, or another column with --column {role}=HEADER."
        )


def _unit_options(role: str) -> str:
    first, *others = (name for name, kind, _ in UNITS if kind == KINDS[role])
    others += [f"0.1{first} for tenths"] * (role == "t2m")
    return f"--unit {role}={first}" + (f" (or {', '.join(others)})" if others else "")
