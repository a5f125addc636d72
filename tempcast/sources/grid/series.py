"""One variable at one cell, as every format is read: named and measured as in the rest of tempcast."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import EARLIEST, HOUR, LATEST
from tempcast.core.errors import TempcastError
from tempcast.core.history import VARIABLES
from tempcast.sources.grid.cells import Point

PROVISIONAL_EXPVER = 5  # ERA5T, which version 1 replaces two or three months later
MOST_STEPS = 2_000_000  # of one variable in one file: over 200 years of hours

_NAMES = {name: name for name in VARIABLES} | {"2t": "t2m", "2d": "d2m", "10u": "u10", "10v": "v10"}


@dataclass(frozen=True)
class Product:
    name: str
    cumulative: bool | None  # whether its rain is the total since 00 UTC; None where that is not known


ERA5 = Product("ERA5", cumulative=False)
ERA5_LAND = Product("ERA5-Land", cumulative=True)
UNKNOWN = Product("gridded data", cumulative=None)


@dataclass(frozen=True)
class Series:
    file: str
    variable: str
    product: Product
    cell: Point
    hours: Ints
    values: Floats  # rain is in mm, but may still be cumulative
    provisional: Mask


@dataclass(frozen=True)
class Contents:
    """What was read from one file."""

    series: list[Series] = field(default_factory=list)
    others: set[str] = field(default_factory=set)  # the variables that are of no use here


@dataclass(frozen=True)
class _Quantity:
    units: dict[str, tuple[float, float]]  # a pattern, with its factor and offset; the first is the unit of ERA5
    usual: tuple[float, float]  # nearly all values lie between these, unless the unit is mislabelled


_TEMPERATURE = _Quantity(
    {
        "(deg(rees?)?)?k(elvin)?": (1, -273.15),
        "(deg(rees?)?)?c(elsius)?": (1, 0),
        "(deg(rees?)?)?f(ahrenheit)?": (1 / 1.8, -32 / 1.8),
    },
    (-100, 65),
)
_WIND = _Quantity({"ms-1|m/s": (1, 0)}, (-120, 120))
_QUANTITIES = {
    "t2m": _TEMPERATURE,
    "d2m": _TEMPERATURE,
    "sp": _Quantity({"pa": (0.01, 0), "hpa|mbar|millibars?": (1, 0)}, (250, 1150)),
    "u10": _WIND,
    "v10": _WIND,
    "tp": _Quantity({"m": (1000, 0), "mm|kgm-2": (1, 0)}, (-1, 1000)),
}


def variable_named(name: str) -> str | None:
    """Our name for a variable of a file, if it is one of ours. NCAR's copy of ERA5 writes VAR_2T."""
    return _NAMES.get(name.lower().removeprefix("var_"))


def in_our_units(file: str, variable: str, values: Floats, unit: str | None) -> Floats:
    """Convert from the stated unit, or from ERA5's if none is stated, and check that the result is weather."""
    quantity = _QUANTITIES[variable]
    spelling = re.sub(r"[\s*^_°]", "", (unit or "").lower())
    matches = [rule for pattern, rule in quantity.units.items() if not spelling or re.fullmatch(pattern, spelling)]
    if not matches:
        raise TempcastError(f"{file} gives {variable} in {unit!r}, an unknown unit for it. Import the original file.")
    factor, offset = matches[0]
    converted = values * factor + offset
    odd = (converted < quantity.usual[0]) | (converted > quantity.usual[1])
    if odd.sum() > np.isfinite(values).sum() / 2 or (variable == "tp" and odd.any()):
        raise TempcastError(
            f"{file} has {variable} values such as {values[odd][0]:g}, which cannot be in {unit or 'SI units'}. "
            "If they were converted, correct the unit in the file or import the original."
        )
    return converted


def whole_hours(file: str, times: NDArray[np.datetime64]) -> Ints:
    # To the nearest minute, since times stored as fractions of a day are not exact.
    minutes = (times.astype("datetime64[s]").astype(np.int64) + 30) // 60
    hours, rest = np.divmod(minutes, HOUR // 60)
    if (wrong := (rest != 0) | (hours < EARLIEST) | (hours >= LATEST)).any():
        raise TempcastError(
            f"{file} has the time {times[wrong][0].astype('datetime64[m]')}, but a grid must hold whole UTC hours "
            "from 1900 to 2199. Save the site's series as a table and import that."
        )
    return hours


def check_length(file: str, steps: int) -> None:
    if steps > MOST_STEPS:
        raise TempcastError(f"{file} is past the limit of {MOST_STEPS:,} time steps. Split it by years.")


def not_hourly_history(file: str, holds: str) -> TempcastError:
    return TempcastError(
        f"{file} holds {holds}, not one record of the weather hour by hour. "
        "Download ERA5-Land hourly data, or ERA5 hourly data on single levels with the product type Reanalysis."
    )
