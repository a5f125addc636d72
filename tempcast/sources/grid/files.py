"""Telling grid files by their first bytes, since Copernicus calls some zips .nc, and unpacking those zips."""

import csv
import re
import shutil
import zipfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Literal

from tempcast.core.errors import TempcastError
from tempcast.core.history import VARIABLES

Format = Literal["GRIB", "NetCDF", "CSV", "zip"]

MOST_MEMBERS = 5_000
MOST_UNPACKED_GB = 20
MOST_EXPANSION = 200  # weather never packs nearly so well
MOST_CSV_MB = 300

_HEAD = 4096
_SIGNATURES: dict[Format, bytes] = {
    "GRIB": b"GRIB...[\x01\x02]",
    "NetCDF": b"CDF[\x01\x02\x05]|\x89HDF",
    "zip": b"PK\x03\x04",
}
_GRID_SUFFIXES = (".nc", ".nc4", ".grib", ".grib1", ".grib2", ".grb", ".grb2")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # the last: encrypted, or an unknown method
_LEAST_IN_SI_UNITS = {"t2m": 150, "d2m": 150, "sp": 20_000}


@dataclass(frozen=True)
class GridFile:
    name: str  # as the user knows it
    path: Path
    format: Format


def is_grid(path: Path) -> bool:
    """Whether `read_grids` is the reader for this file."""
    with path.open("rb") as stream:
        found = _format_of(stream)
    if found != "zip":
        return found is not None
    try:
        with zipfile.ZipFile(path) as archive:
            return any(_member_format(archive, member) for member in _members(archive)[:MOST_MEMBERS])
    except _ZIP_FAULTS:
        return path.suffix.lower() in (".zip", *_GRID_SUFFIXES)


def unpack(path: Path, notes: list[str]) -> Generator[GridFile]:
    """The file itself, or a zip's members, each on disk only until the next is asked for."""
    with path.open("rb") as stream:
        found = _format_of(stream)
    if found is None:
        raise TempcastError(f"{path.name} is not GRIB, NetCDF or a Copernicus time series. Download it again.")
    if found != "zip":
        _check_size(path.name, found, path.stat().st_size)
        yield GridFile(path.name, path, found)
        return
    try:
        yield from _unzip(path, notes)
    except _ZIP_FAULTS as error:
        raise damaged(path.name, error) from error


def damaged(name: str, cause: object) -> TempcastError:
    return TempcastError(f"{name} is cut short or damaged ({cause}). Download or copy it again.")


def _unzip(path: Path, notes: list[str]) -> Iterator[GridFile]:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory(prefix="tempcast-") as folder:
        members = _members(archive)
        room = min(MOST_UNPACKED_GB * 10**9, MOST_EXPANSION * max(path.stat().st_size, 10**6))
        if len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > room:
            raise TempcastError(
                f"{path.name} is past the limit for a zip: {MOST_MEMBERS:,} files, and unpacked {MOST_UNPACKED_GB} GB "
                f"or {MOST_EXPANSION} times its size. Unpack it and import the files."
            )
        for member in members:
            name, found = f"{path.name} ({member.filename})", _member_format(archive, member)
            if found == "zip":
                raise TempcastError(f"{name} is a zip inside a zip. Unpack the outer one and import its files.")
            if found is None:
                notes.append(f"{name} is not a grid file and was skipped.")
                continue
            _check_size(name, found, member.file_size)
            copy = Path(folder) / "member"  # never the member's own name, which may point anywhere
            with archive.open(member) as packed, copy.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            yield GridFile(name, copy, found)


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [member for member in archive.infolist() if not (member.is_dir() or member.filename.startswith("__MACOSX/"))]


def _member_format(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Format | None:
    with archive.open(member) as stream:
        found = _format_of(stream)
    named_as_grid = member.filename.lower().endswith(_GRID_SUFFIXES)
    if named_as_grid and found is None:
        raise zipfile.BadZipFile(f"{member.filename} is neither GRIB nor NetCDF")
    # A workbook can embed another, which makes neither a grid.
    return None if found == "zip" and not (named_as_grid or member.filename.lower().endswith(".zip")) else found


def _check_size(name: str, found: Format, size: int) -> None:
    if found == "CSV" and size > MOST_CSV_MB * 10**6:
        raise TempcastError(f"{name} is past the limit of {MOST_CSV_MB} MB for a CSV. Download it as NetCDF.")


def _format_of(stream: IO[bytes]) -> Format | None:
    head = stream.read(_HEAD)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    return "CSV" if _is_time_series(head) else None


def _is_time_series(head: bytes) -> bool:
    """Whether this starts a Copernicus CSV. One that was converted to °C or hPa since is an ordinary table."""
    rows = csv.DictReader(head.decode("utf-8-sig", "replace").splitlines())
    columns = set(rows.fieldnames or ())
    if not (columns >= {"valid_time", "latitude", "longitude"} and columns & {*VARIABLES}):
        return False
    first = next(rows, {})
    try:
        return all(float(first.get(name) or least) >= least for name, least in _LEAST_IN_SI_UNITS.items())
    except ValueError:
        return False
