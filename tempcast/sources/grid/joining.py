"""One history from all the grid files of an import."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tempcast.core.clock import DAY
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.history import VARIABLES, History
from tempcast.core.libraries import require
from tempcast.core.progress import track
from tempcast.core.site import Origin, wrap_longitude
from tempcast.sources.grid import rain
from tempcast.sources.grid.cells import REACH_KM, Point
from tempcast.sources.grid.files import GridFile, unpack
from tempcast.sources.grid.series import UNKNOWN, Contents, Series
lazy from tempcast.sources.grid.grib import read_grib
lazy from tempcast.sources.grid.netcdf import read_netcdf

LIBRARIES = ("cfgrib", "eccodes", "netCDF4", "xarray")  # not in the slim install

CREDIT = "Contains modified Copernicus Climate Change Service information"

_SAME_CELL_KM = 1
_NAMES_SHOWN = 8


class NoLandCell(TempcastError):
    """Every cell within reach of the site is empty."""


@dataclass(frozen=True)
class GridImport:
    history: History
    origin: Origin
    latitude: float  # of the site: as given, else the files' only cell
    longitude: float
    notes: tuple[str, ...]
    cell: Point  # where the temperature was read
    last_total: rain.Total | None  # for the reading of the files that follow these


def read_grids(
    paths: Sequence[Path],
    latitude: float | None = None,
    longitude: float | None = None,
    *,
    earlier_total: rain.Total | None = None,
) -> GridImport:
    """Read the cell nearest to a site from all these files. Where they overlap, final values win, then later files."""
    if (latitude is None) != (longitude is None):
        raise UsageError("Say where the site is with both --lat and --lon.")
    site = None if latitude is None or longitude is None else Point(latitude, wrap_longitude(longitude))
    notes: list[str] = []
    parts = _with_values(_read_all(paths, site, notes), site, notes)
    lead = min(parts, key=lambda part: VARIABLES.index(part.variable))
    site = site or lead.cell
    _check_cells(parts, site)
    amounts, last_total = _hourly_rain([part for part in parts if part.variable == "tp"], earlier_total, notes)
    hourly = [part for part in parts if part.variable != "tp"] + amounts
    by_variable = ([part for part in hourly if part.variable == variable] for variable in VARIABLES)
    joined = [_join(same, notes) for same in by_variable if same]
    history = _history(joined)
    if np.isnan(history.values).all():
        raise TempcastError(f"{lead.file} gives no hourly value. {' '.join(notes)}")
    notes += _remarks(joined, lead, history)
    credit = "" if lead.product is UNKNOWN else CREDIT
    origin = Origin("reanalysis", f"{lead.product.name} at {lead.cell}", credit, round(site.km_to(lead.cell), 1))
    return GridImport(history, origin, site.latitude, site.longitude, tuple(notes), lead.cell, last_total)


def _read_all(paths: Sequence[Path], site: Point | None, notes: list[str]) -> list[Series]:
    parts, useless = [], []
    for path in track(paths, "Reading grids"):
        with closing(unpack(path, notes)) as files:
            for file in files:
                contents = _read_one(file, site)
                parts += contents.series
                if not contents.series:
                    others = ", ".join(sorted(contents.others)[:_NAMES_SHOWN]) or "nothing"
                    useless.append(f"{file.name} holds {others}, and none of {', '.join(VARIABLES)}.")
    if not parts:
        found = useless[0] if useless else f"{paths[0].name} holds no GRIB or NetCDF file."
        raise TempcastError(f"{found} Download 2m_temperature from ERA5-Land, or from ERA5 on single levels.")
    notes += useless
    return parts


def _read_one(file: GridFile, site: Point | None) -> Contents:
    require(LIBRARIES, f"Reading {file.name}")
    return read_grib(file, site) if file.format == "GRIB" else read_netcdf(file, site)


def _with_values(parts: list[Series], site: Point | None, notes: list[str]) -> list[Series]:
    empty = [part for part in parts if not np.isfinite(part.values).any()]
    filled = [part for part in parts if np.isfinite(part.values).any()]
    lost = {part.variable for part in empty} - {part.variable for part in filled}
    if not filled or "t2m" in lost:
        raise NoLandCell(
            f"{empty[0].file} has no values within {REACH_KM} km of {site or empty[0].cell}. ERA5-Land is empty over "
            "the sea: check --lat and --lon, or use ERA5 or `tempcast fetch --source open-meteo`, which cover it."
        )
    notes += [f"{part.file} has no {part.variable} values near the site." for part in empty]
    return filled


def _check_cells(parts: Sequence[Series], site: Point) -> None:
    firsts = {part.variable: part for part in reversed(parts)}
    for part in parts:
        first = firsts[part.variable]
        if part.cell.km_to(first.cell) > _SAME_CELL_KM:
            raise TempcastError(
                f"{first.file} gives {part.variable} at {first.cell} and {part.file} at {part.cell}. "
                "A site has one record: import each place or grid under its own --site."
            )
        if site.km_to(part.cell) > REACH_KM:
            raise TempcastError(f"{part.file} is for {part.cell}, other files for {site}. Give each its own --site.")


def _join(parts: Sequence[Series], notes: list[str]) -> Series:
    """One value for each hour, in order."""
    hours, values, provisional = (
        np.concatenate(column) for column in zip(*((p.hours, p.values, p.provisional) for p in parts), strict=True)
    )
    order = np.lexsort((~provisional, hours))
    order = order[np.isfinite(values[order])]
    hours, values, provisional = hours[order], values[order], provisional[order]
    repeated = np.diff(hours) == 0
    if differing := (repeated & (np.abs(np.diff(values)) > 0.01)).sum():
        notes.append(
            f"Hours with two different {parts[0].variable} values: {differing:,}. Final, then later files win."
        )
    last = np.append(~repeated, True)[: len(hours)]
    return replace(parts[0], hours=hours[last], values=values[last], provisional=provisional[last])


def _hourly_rain(
    rains: Sequence[Series], earlier: rain.Total | None, notes: list[str]
) -> tuple[list[Series], rain.Total | None]:
    """Each product's files are joined first, since a month's first hour needs the last total of the month before."""
    hourly, last_total = [], None
    for product in dict.fromkeys(part.product for part in rains):
        whole = _join([part for part in rains if part.product == product], notes)
        cumulative = rain.is_cumulative(whole.hours, whole.values, product.cumulative)
        if cumulative is None or _is_sparse(whole):
            notes.append(f"Rain is left out: {whole.file} does not show whether it is per hour or a longer total.")
            continue
        amounts = rain.hourly_amounts(whole.hours, whole.values, earlier) if cumulative else whole.values
        if cumulative:
            last_total = rain.Total(int(whole.hours[-1]), float(whole.values[-1]))
            unknown = np.isnan(amounts).sum()
            gaps = f" Left blank for want of the hour before: {unknown:,} of {len(amounts):,}." if unknown else ""
            notes.append(f"Rain totals since 00 UTC were turned into hourly amounts.{gaps}")
        hourly.append(replace(whole, values=np.maximum(amounts, 0)))
    return hourly, last_total


def _is_sparse(series: Series) -> bool:
    return len(series.hours) > 1 and bool(np.diff(series.hours).min() >= DAY)


def _history(joined: Sequence[Series]) -> History:
    hours = np.concatenate([np.empty(0, np.int64), *(series.hours for series in joined)])
    history = History.of(np.unique(hours), {})
    for series in reversed(joined):  # so that the temperature's marks stand
        history[series.variable][series.hours - history.start] = series.values
        history.provisional[series.hours - history.start] = series.provisional
    return history


def _remarks(joined: Sequence[Series], lead: Series, history: History) -> Iterator[str]:
    for series in joined:
        if series.cell.km_to(lead.cell) > _SAME_CELL_KM:
            yield f"{series.variable} comes from another cell, {series.cell}."
    if lead.variable != "t2m":
        yield "These files hold no temperature (t2m). Their variables are added to the site's history."
    if _is_sparse(joined[0]):
        yield "The values are a day or more apart. If they are daily or monthly means, no hourly forecast can use them."
    if count := history.provisional.sum():
        yield f"Provisional (ERA5T) hours: {count:,}. Import them again in three months for the final values."
