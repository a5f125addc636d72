"""Checking what was typed for the options of `import`."""

from dataclasses import replace

from tempcast.core.answers import Answers
from tempcast.core.clock import parse_zone
from tempcast.core.errors import UsageError
from tempcast.sources.table import rain
from tempcast.sources.table.names import ROLES
from tempcast.sources.table.units import KINDS, UNITS, parse_unit

DATE_ORDERS = ("dmy", "mdy", "ymd")


def checked(typed: Answers) -> Answers:
    """The answers as the reader spells them, or a UsageError for one that means nothing."""
    if typed.tz is not None:
        parse_zone(typed.tz)
    dates = typed.dates and typed.dates.lower()
    if dates not in (None, *DATE_ORDERS):
        raise UsageError(f"--dates takes one of {', '.join(DATE_ORDERS)}, not {dates!r}.")
    if typed.rain not in (None, *rain.KINDS):
        raise UsageError(f"--rain takes one of {', '.join(rain.KINDS)}, not {typed.rain!r}.")
    for option, given, known in (("--column", typed.columns, ROLES), ("--unit", typed.units, tuple(KINDS))):
        if unknown := [role for role in given if role not in known]:
            raise UsageError(f"{option} does not know {unknown[0]!r}. It takes: {', '.join(known)}.")
    for role, written in typed.units.items():
        if (unit := parse_unit(written)) is None or not unit.measures(role):
            choices = ", ".join(name for name, kind, _ in UNITS if kind == KINDS[role])
            raise UsageError(f"{written!r} is not a unit of {role}. Use one of: {choices}.")
    return replace(typed, dates=dates)
