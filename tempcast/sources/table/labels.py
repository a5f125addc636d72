"""What a column's label says: the role of the column and its unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tempcast.sources.table import names
from tempcast.sources.table.text import fold, plain
from tempcast.sources.table.units import KINDS, Unit, parse_unit

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)")
_ASIDES = re.compile(r"\([^)]*:[^)]*\)")  # such as a logger's serial number
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[CFK]$|TC)|(?<=[a-z])(?=°)")
_FRACTION = re.compile(r"(?<=\d)[.,]\d+")  # or a height of 1.50 m would read as 50 m
_CLOCK_NAMES = re.compile(rf"\b(utc|gmt|lst|cst|local|{'|'.join(names.ZONES)})\b")
_CODES = re.compile("|".join(f"(?P<c{at}>{code})" for at, code in enumerate(names.CODES)))
_LONGEST_LABEL = 300


@dataclass(frozen=True)
class Column:
    position: int
    header: str  # as written, with the rows above and below that belong to it
    words: str
    role: str | None
    rank: int  # of several columns for one role, the highest is meant
    stated: Unit | None  # by the file
    implied: Unit | None  # by the name

    def says(self, pattern: str) -> bool:
        return _has(pattern, self.words)


def describe(position: int, name: str, *, group: str = "", below: Sequence[str] = (), legend: str = "") -> Column:
    """`group` stands above the name, `below` under it, and `legend` explains it further up in the file."""
    words, unit = _words_and_unit(name)
    unit = unit or next(filter(None, (parse_unit(cell) or _words_and_unit(cell)[1] for cell in below)), None)
    code = _code(words) or _code(_words(name))
    if legend:
        # A legend runs on after its unit, and what follows can only rule the column out.
        words, unit = _words_and_unit("".join(legend.partition(")")[:2]))
        more = _words(legend)
    else:
        over, unit_above = _words_and_unit(group)
        words, unit = f"{over} {words}".strip(), unit or unit_above
        more = _words(" ".join(cell for cell in below if not parse_unit(cell)))
    # A legend outranks a code, as RH may be rain and DD a direction.
    if code and _fits(code[0], unit) and not (legend and _role(words, more, unit) in KINDS):
        return Column(position, name, _words_and_unit(name)[0], code[0], 2, unit, parse_unit(code[1] or ""))
    role = _role(words, more, unit)
    rank = 2 if role in names.PREFERRED and _has(names.PREFERRED[role], words) else 1
    return Column(position, f"{group} {name}".strip(), f"{words} {more}".strip(), role, rank, unit, None)


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    return describe(0, name).role


def _words(text: str) -> str:
    spaced = fold(_CAMEL_HUMP.sub(" ", text[:_LONGEST_LABEL]))
    return " ".join(map(_taken_apart, re.findall(r"[^\W_]+", _FRACTION.sub("", spaced))))


def _taken_apart(word: str) -> str:
    """In one letter case, HourlyDewPoint has no humps to show where its words end."""
    parts = re.findall(names.PARTS, word)
    return " ".join(parts) if "".join(parts) == word else word


def _words_and_unit(label: str) -> tuple[str, Unit | None]:
    """Take the unit out of a label, from brackets or from its end."""
    label = _ASIDES.sub(" ", plain(label[:_LONGEST_LABEL])).strip()
    for inside in _BRACKETS.finditer(label):
        if unit := parse_unit(inside[1]):
            return _words(label[: inside.start()] + " " + label[inside.end() :]), unit
    label = _CAMEL_HUMP.sub(" ", label)
    for start in re.finditer(r"(?<=[\s_,/:-])\S|[°%]", label):
        before, unit = label[: start.start()], parse_unit(label[start.start() :])
        # The m of "2 m" is a height, and a number that is a word of its own may be one.
        if unit and unit.name != "m" and unit.scale != 10:
            return _words(before), unit
    marked = re.search(r"°\s?[CF]\b|\bdeg ?[CF]\b|\b(cel[sc]ius|fahrenheit)\b", label, re.IGNORECASE)
    return _words(label), parse_unit(marked[0]) if marked else None


def _code(words: str) -> tuple[str, str | None] | None:
    match = _CODES.fullmatch(_CLOCK_NAMES.sub("", words).replace(" ", ""))
    return list(names.CODES.values())[int(match.lastgroup[1:])] if match and match.lastgroup else None


def _role(words: str, more: str, unit: Unit | None) -> str | None:
    if not words and unit and unit.kind == "temperature":
        return "t2m"
    for role, pattern in names.WORDS.items():
        if _has(pattern, words) and _fits(role, unit):
            other = f"{names.OTHER}|{names.OTHER_FOR.get(role, names.OTHER)}"
            return None if _has(other, words) or _has(other, more) else role
    return None


def _fits(role: str, unit: Unit | None) -> bool:
    return unit is None or (role in KINDS and unit.measures(role)) or (role, unit.name) == ("sp", "inch")


def _has(pattern: str, words: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", words) is not None
