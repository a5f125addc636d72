"""What the lines above a header state: the clock, the place and the publisher."""

import re
from collections.abc import Sequence

from tempcast.core.answers import Logger
from tempcast.core.site import Origin
from tempcast.sources.table import names
from tempcast.sources.table.text import fold, plain

_AREA = "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific"
# GMT/BST and UTC+5.5 must not pass for GMT and UTC+5.
_ZONE = re.compile(
    rf"\b(?:{_AREA})(?:/[\w+-]+)+|(?:(?<![a-z/])|(?<=date)|(?<=time))"
    rf"(?:(?:UTC|GMT)(?: ?[+-]\d\d?(?::?\d\d)?)?|{'|'.join(names.ZONES)})(?![a-z]|[ _]?[\d/+:-]|[.,]\d)",
    re.IGNORECASE,
)
_NUMBER = r"(-?\d+(?:[.,]\d+)?)"
_SERIAL = r"(?:\bs/?n\b|serial ?(?:number|no|nr)?|seriennummer|序列号)\W*([a-z]{0,4}-?\d[\w-]{3,})"
_TITLE = r"^(?:plot title|tit(?:le|el)|(?:logger|device|station|site|sensor|module) ?name|station|name)\b[\s:=]+(.+)"
_PERIOD = re.compile(  # what changes from one export of a logger to the next
    r"\d+(?:[-/.:]\d+)+|(?:19|20)\d{2,12}|\b(?:week|wk|kw) ?\d+|\b[ap]m\b"
    r"|(?:\d\d? )?\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b(?: \d\d?\b)?"
)

Preamble = Sequence[Sequence[str]]


def zone_in(text: str) -> str | None:
    """A clock named in a label, as `parse_zone` takes it."""
    match = _ZONE.search(plain(text))
    return names.ZONES.get(match[0].lower(), match[0]) if match else None


def stated_zone(preamble: Preamble) -> str | None:
    lines = _statements(preamble)
    # Open-Meteo names a zone too, but keeps this one offset all year.
    if any(re.search("utc.?offset.?seconds", line) for line in lines):
        seconds = _find(rf"utc.?offset.?seconds[\s:=]+{_NUMBER}$", lines)
        if seconds is None:
            return None
        hours, minutes = divmod(abs(int(_number(seconds))) // 60, 60)
        return f"{'-' if seconds.startswith('-') else '+'}{hours:02d}:{minutes:02d}"
    return zone_in(_find(r"^(?:debug: )?time ?zone[\s:=>-]+(\S+(?: ?[+-][\d:]+)?)$", lines) or "") or _find(
        r"^dates\b.* in (utc)$", lines
    )


def says_standard_time(text: str) -> bool:
    return re.search(r"\blst\b|standard time", fold(text)) is not None


def stated_place(preamble: Preamble) -> tuple[float, float] | None:
    lines = _statements(preamble)
    # A hemisphere or minutes after the number would change its meaning.
    north, east = (_find(rf"\b{key}[\s:=]+{_NUMBER}(?:$|\s+[a-z]{{6}})", lines) for key in ("latitude", "longitude"))
    return (_number(north), _number(east)) if north and east else None


def stated_origin(preamble: Preamble) -> Origin | None:
    text = " ".join(_statements(preamble))
    return next((Origin("reanalysis", *known) for mark, known in names.REANALYSES.items() if mark in text), None)


def stated_logger(preamble: Preamble, header: Sequence[str]) -> Logger:
    lines, first = _statements(preamble), [fold(cell) for row in preamble[:1] for cell in row if cell]
    if first[:1] == ["toa5"] and len(first) > 3:  # Campbell's first line: the format, the station, its model and serial
        return Logger(first[1], first[3])
    title = _find(_TITLE, lines) or (first[0] if len(first) == 1 and ":" not in first[0] else "")
    words = re.findall(r"[^\W_]+", _PERIOD.sub(" ", title.replace("_", " ")))
    return Logger(" ".join(words)[:80] or None, _find(_SERIAL, [*lines, *map(fold, header)]))


def _statements(preamble: Preamble) -> list[str]:
    """Each line, and each cell with the one under it, unless a third row gives it a second value."""
    stacked = [
        f"{key} {value}"
        for upper, lower, next_ in zip(preamble, preamble[1:], [*preamble[2:], []], strict=False)
        if len(upper) == len(lower) and 2 < sum(map(bool, upper)) != sum(map(bool, next_))
        for key, value in zip(upper, lower, strict=True)
    ]
    return [fold(line) for line in (*stacked, *map(" ".join, preamble))]


def _find(pattern: str, lines: Sequence[str]) -> str | None:
    return next((match[1] for line in lines if (match := re.search(pattern, line))), None)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
