"""Cells to numbers, however they are written."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Mask
from tempcast.sources.table.text import fold
from tempcast.sources.table.units import Unit, parse_unit

_NUMBER = re.compile(r"([-+]?) ?((?:\d{1,3}(?:[ ',.]\d{3})+(?=[.,]\d|\D|$)|\d*)(?:[.,]\d*)?)(e[-+]?\d+)? ?(.*)")
_CODED_TENTHS = re.compile(r"([+-]\d{4}),\w")  # NOAA's +0023,1 is 2.3 °C and a quality code
_POINTS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
COMPASS = {point: 22.5 * step for step, point in enumerate(_POINTS)} | {
    "north": 0,
    "east": 90,
    "south": 180,
    "west": 270,
}
_WORDS: dict[str, dict[str, float]] = {
    "direction": COMPASS,
    "wind": {"calm": 0},
    "tp": {"t": 0, "trace": 0},
}


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where a cell is empty, a mark for "missing" or garbled
    garbled: Mask  # has digits, but is not a number
    units: dict[Unit, Mask]  # the cells that name each
    decimal_comma: bool = False


def parse_numbers(cells: pd.Series[str], role: str) -> Numbers:
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(float)
        if np.isinf(values).any():
            values = np.where(np.isinf(values), np.nan, values)
        return Numbers(values, np.zeros(len(cells), bool), {})
    which, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts = [fold(str(cell)) for cell in distinct]
    # The last mark in a number is the decimal one, unless it may just as well part thousands.
    marks = {match[1] for text in texts if (match := re.search(r"([.,])(\d{1,2}|\d{4,})(?![\d.,])", text))}
    comma = "," in marks or ("." not in marks and role != "sp" and any("," in text for text in texts))
    parsed = [_parse(text, role, comma=comma) for text in texts]
    values = np.array([value for value, _ in parsed], float)
    values[~np.isfinite(values)] = np.nan
    garbled = np.isnan(values) & np.array([bool(re.search(r"\d", text)) and "#" not in text for text in texts], bool)
    named = [unit for _, unit in parsed]
    units = {unit: np.array([unit == other for other in named])[which] for unit in set(named) if unit}
    return Numbers(values[which], garbled[which], units, comma and "." not in marks)


def _parse(text: str, role: str, *, comma: bool) -> tuple[float, Unit | None]:
    if (word := text.replace(".", "")) in _WORDS.get(role, {}):
        return _WORDS[role][word], None
    if coded := _CODED_TENTHS.fullmatch(text):
        return int(coded[1]) / 10, parse_unit("degC")
    match = _NUMBER.fullmatch(text)
    if not (match and re.search(r"\d", match[2])):
        return np.nan, None
    sign, digits, exponent, rest = match.groups("")
    digits = re.sub("[ ']", "", digits)
    if "," in digits and (digits.rfind(",") > digits.rfind(".") if "." in digits else comma):
        digits = digits.replace(".", "").replace(",", ".")
    unit = parse_unit(rest, role) if rest else None
    if rest and not (unit and unit.measures(role) and unit.scale == 1) and rest != "°":
        return np.nan, None
    try:
        return float(sign + digits.replace(",", "") + exponent), unit if unit and unit.measures(role) else None
    except ValueError:
        return np.nan, None
