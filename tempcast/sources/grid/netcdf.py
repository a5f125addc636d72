"""NetCDF in the layouts that Copernicus has used, and its time-series CSV, which is the same thing as a table."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from tempcast.core import clock
from tempcast.core.arrays import Floats
from tempcast.core.errors import TempcastError
from tempcast.core.history import VARIABLES
from tempcast.sources.grid.cells import Nearby, Point, check_grid_size, find_nearby
from tempcast.sources.grid.files import GridFile, damaged
from tempcast.sources.grid.provenance import product_of
from tempcast.sources.grid.series import (
    PROVISIONAL_EXPVER,
    Contents,
    Series,
    check_length,
    in_our_units,
    not_hourly_history,
    variable_named,
    whole_hours,
)

_STEPS_AT_ONCE = 10_000


def read_netcdf(file: GridFile, site: Point | None) -> Contents:
    try:
        with _open_csv(file) if file.format == "CSV" else _open_netcdf(file) as dataset:
            return _read(file.name, dataset, site)
    except (OSError, RuntimeError, ValueError, TypeError, LookupError, OverflowError) as error:
        raise damaged(file.name, getattr(error, "strerror", None) or str(error).partition("\n")[0]) from error


def _open_netcdf(file: GridFile) -> xr.Dataset:
    with file.path.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"CDF\x05":
        raise TempcastError(f"{file.name} is in the rare CDF-5 format. Convert it first: nccopy -k nc4 IN OUT.")
    if signature.startswith(b"CDF"):
        # The C library reads zeros past the end of a classic file that was cut short. This reader notices.
        xr.open_dataset(file.path, engine="scipy", decode_cf=False, create_default_indexes=False).close()
    return xr.open_dataset(
        file.path, engine="netcdf4", decode_timedelta=True, create_default_indexes=False, cache=False
    )


def _open_csv(file: GridFile) -> xr.Dataset:
    axes = ["valid_time", "latitude", "longitude"]
    table = pd.read_csv(file.path, usecols=lambda column: column in (*axes, *VARIABLES, "expver", "number"))
    if table[axes].isna().any(axis=None):
        raise ValueError("a row lacks its time or its coordinates")
    table["valid_time"] = pd.to_datetime(table["valid_time"], format="ISO8601", utc=True).dt.tz_localize(None)
    table["cell"] = table.groupby(axes[1:]).ngroup()
    check_length(file.name, table["valid_time"].nunique() * table["cell"].nunique())
    if "number" in table and table["number"].nunique() > 1:
        raise not_hourly_history(file.name, "an ensemble")
    dataset = table.drop_duplicates(["valid_time", "cell"], keep="last").set_index(["valid_time", "cell"]).to_xarray()
    return dataset.assign_coords({axis: dataset[axis].max("valid_time") for axis in axes[1:]})


def _read(name: str, dataset: xr.Dataset, site: Point | None) -> Contents:
    ours = {key: variable for key in dataset.data_vars if (variable := variable_named(str(key)))}
    contents = Contents(others={str(key) for key in dataset.data_vars if key not in ours})
    if not ours:
        return contents
    latitude, longitude = _axis(name, dataset, "latitude", "lat"), _axis(name, dataset, "longitude", "lon")
    grid = {**latitude.sizes, **longitude.sizes}
    check_grid_size(name, int(np.prod([*grid.values()], dtype=float)))
    nearby = find_nearby(name, _spread(latitude, grid), _spread(longitude, grid), site)
    time = _axis(name, dataset, "valid_time", "time")
    check_length(name, time.size)
    if time.dtype.kind != "M":
        raise TempcastError(f"{name}: its times are not dates of the ordinary calendar. Import the original file.")
    product = product_of(name, dataset, [dataset[key] for key in ours], latitude, longitude)
    version = dataset.variables.get("expver", xr.Variable((), 1))
    for key, variable in ours.items():
        field = dataset.variables[key]
        steps = {dim: size for dim, size in field.sizes.items() if dim not in grid}
        for dim, size in steps.items():
            if size > 1 and dim not in (*time.dims, "expver"):
                raise not_hourly_history(name, f"{size} values of {key} for each hour, along {dim!r}")
        if not field.size:
            continue
        steps |= {dim: size for dim, size in time.sizes.items() if dim not in grid}
        cell, values = nearby.nearest_valid(_at_cells(field, grid, nearby, steps))
        marks = (version.astype(float) == PROVISIONAL_EXPVER).any([dim for dim in version.dims if dim not in steps])
        times, provisional = (_spread(axis, steps).ravel() for axis in (time, marks))
        values = in_our_units(name, variable, values, field.attrs.get("units"))
        hours = whole_hours(name, times)
        # Converters can strip a forecast of every other sign.
        if grid and (hours[np.isfinite(values)] > clock.current_hour()).any():
            raise not_hourly_history(name, "hours that are still to come")
        contents.series.append(Series(name, variable, product, cell, hours, values, provisional))
    return contents


def _axis(name: str, dataset: xr.Dataset, *spellings: str) -> xr.Variable[Any, Any]:
    for spelling in spellings:
        for key, axis in dataset.variables.items():
            if str(key).lower() == spelling:
                return axis.to_base_variable()
    raise TempcastError(f"{name} has no {' or '.join(spellings)} coordinate. Import the original file.")


def _at_cells(
    field: xr.Variable[Any, Any], grid: dict[Hashable, int], nearby: Nearby, steps: dict[Hashable, int]
) -> Floats:
    """The values at the nearby cells, (steps, cells). Only the box around them is read from the disk."""
    positions = dict(zip(grid, np.unravel_index(nearby.positions, [*grid.values()]) if grid else (), strict=True))
    box = {dim: np.unique(along) for dim, along in positions.items()}
    within = {dim: xr.Variable("nearby", np.searchsorted(box[dim], along)) for dim, along in positions.items()}
    first, length = next(iter(steps.items()), ("time", 1))
    blocks = []
    for start in range(0, length, _STEPS_AT_ONCE):
        part = field.isel({**box, first: slice(start, start + _STEPS_AT_ONCE)}, missing_dims="ignore").load()
        sizes = {dim: part.sizes.get(dim, size) for dim, size in steps.items()} | {"nearby": len(nearby.points)}
        blocks.append(_spread(part.isel(within), sizes).reshape(-1, len(nearby.points)))
    return np.concatenate(blocks)


def _spread(variable: xr.Variable[Any, Any], sizes: dict[Hashable, int]) -> NDArray[Any]:
    """The values along these dimensions, in this order, repeated along those that the variable lacks."""
    return np.asarray(variable.set_dims(sizes))  # type: ignore[no-untyped-call]
