"""Adding sites from a list, as a spreadsheet or a GIS saves it."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import TempcastError
from tempcast.core.site import THRESHOLDS, Site
from tempcast.core.units import Unit
from tempcast.jobs.sites import with_typed
from tempcast.sources.table.text import fold, plain, read_texts
from tempcast.store import sites
from tempcast.store.database import transaction

MOST_SITES = 100_000

_SETTINGS = (*THRESHOLDS, "zone", "models", "hours", "crop", "stage", "elevation")
_HEADERS = {  # as words in lower case, the likeliest first
    "name": ("site", "name", "site name", "station name", "location", "place", "city", "station", "site id", "id"),
    "latitude": ("latitude", "lat", "y"),
    "longitude": ("longitude", "lon", "long", "lng", "x"),
    **{setting: (setting.replace("_", " "),) for setting in _SETTINGS},
    "zone": ("time zone", "timezone", "tz", "zone"),
    "elevation": ("elevation", "altitude", "elev", "alt"),
    "stage": ("stage", "growth stage", "bud stage", "crop stage"),
}
_UNIT = r"[(\[°_ ](?:deg)?([cfnsewm%]|ft|feet)[)\]]?$"  # of temperature, height or chance, or a side of the globe
_NUMBER = r"(\d{1,3}(?:[.,]\d{1,30})?)"
_ANGLE = re.compile(rf"""([-+]?){_NUMBER}(?:[°\s]\s*(?:{_NUMBER}\s*['′’]?\s*(?:{_NUMBER}\s*["”'′’]*)?)?)?""")  # noqa: RUF001
_FAULTS_SHOWN = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Added:
    new: list[Site]
    known: list[Site]  # already stored at the same place, and left as they are


def add_sites(workspace: Workspace, path: Path) -> Added:
    """Add all of the list's sites or none."""
    added, faults = Added([], []), []
    lines: dict[str, int] = {}
    try:
        rows = list(_rows(path))
    except (TempcastError, csv.Error) as error:
        raise TempcastError(f"{path}: {error}") from error
    with transaction(workspace.db):
        for line, row in rows:
            try:
                if (first := lines.setdefault(row["name"].casefold(), line)) != line:
                    raise TempcastError(f"{row['name']!r} is also on line {first}. Give each site its own name.")
                site = workspace.site_at(row["name"], _angle(row["latitude"], "NS"), _angle(row["longitude"], "EW"))
                if site.id:
                    added.known.append(site)
                else:
                    added.new.append(sites.save(workspace.db, _described(site, row, workspace.settings.unit)))
            except TempcastError as error:
                faults.append(f"line {line}: {error}")
        if faults:
            rest = [f"and {len(faults) - _FAULTS_SHOWN:,} more lines."] * (len(faults) > _FAULTS_SHOWN)
            raise TempcastError("\n".join([f"No site was added. In {path}:", *faults[:_FAULTS_SHOWN], *rest]))
    return added


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells by meaning. A column's unit, as in `frost (°F)`, joins its cells."""
    for text in read_texts(path, evidence=10**6).values():
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text.decode()), delimiter=separator, skipinitialspace=True)
            header = next((cells for cells in reader if _is_header(cells)), None)
            if header is None:
                continue
            columns, count = _columns(header), 0
            if ignored := [name for at, name in enumerate(header) if name.strip() and at not in columns.values()]:
                log.info("Columns not used: %s.", ", ".join(map(repr, ignored)))
            for cells in reader:
                cells = [plain(cell).strip() for cell in cells] + [""] * (len(header) - len(cells))
                if not any(cells) or cells[0].startswith("# "):
                    continue
                if any(cells[len(header) :]):
                    raise TempcastError(
                        f"line {reader.line_num} has more cells than the header. Quote cells that hold a {separator!r}."
                    )
                if (count := count + 1) > MOST_SITES:
                    raise TempcastError(f"it is past the limit of {MOST_SITES:,} sites. Split it over several stores.")
                yield reader.line_num, {name: _with_unit(cells[at], header[at]) for name, at in columns.items()}
            if not count:
                raise TempcastError("it has a header and no sites.")
            return
    raise TempcastError("no line names the columns. Start the list with a header such as: name,lat,lon")


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 2 and _columns(cells).keys() >= {"name", "latitude", "longitude"}


def _columns(header: list[str]) -> dict[str, int]:
    words = [" ".join(re.findall(r"[a-z]+", re.split(rf"{_UNIT}|[(\[°]", fold(name))[0])) for name in header]
    found = {meaning: [words.index(name) for name in names if name in words] for meaning, names in _HEADERS.items()}
    if not found["stage"]:  # then a column of crops only describes the sites
        del found["crop"]
    return {meaning: positions[0] for meaning, positions in found.items() if positions}


def _with_unit(cell: str, header: str) -> str:
    unit = re.search(_UNIT, fold(header).replace("west", "w").replace("south", "s"))
    return cell + unit[1] if unit and unit[1] not in "ne" and cell[-1:].isdigit() else cell


def _angle(cell: str, sides: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds, with a sign or with one of the two sides' letters."""
    text = " ".join(cell.upper().split())
    side = "".join(letter for letter in text if letter in sides)
    match = _ANGLE.fullmatch(text.strip(f"{sides} "))
    parts = [float(part.replace(",", ".")) for part in match.groups("0")[1:]] if match else []
    if not match or len(side + match[1]) > 1 or max(parts[1:]) >= 60:
        what = "latitude" if sides == "NS" else "longitude"
        raise TempcastError(f"{cell!r} is not a {what}. Write it as -33.87 or 33.87 {sides[1]}.")
    degrees = round(parts[0] + parts[1] / 60 + parts[2] / 3600, 6)
    return -degrees if side + match[1] in ("-", sides[1]) else degrees


def _described(site: Site, row: dict[str, str], unit: Unit) -> Site:
    settings = {setting: row[setting] for setting in _SETTINGS if row.get(setting)}
    bare = [name for name in THRESHOLDS if name != "alert_chance" and settings.get(name, "")[-1:].isdigit()]
    if bare and unit is Unit.F:  # tempcast's own CSV is in °C, while this reader thinks in °F
        raise TempcastError(f"{bare[0]} could be in °C or °F. Name the unit in the header, as `{bare[0]} (F)`.")
    return with_typed(site, settings, unit)
