"""The memory that importing one cell of a 2 GB grid file takes."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal

import eccodes
import netCDF4
import numpy as np

from benchmarks.protocol import markdown
from benchmarks.speed.timing import command
from tempcast.archive.workspace import open_workspace
from tempcast.settings import load_settings

BYTES = 2 * 10**9
START = datetime(2020, 1, 1)
REGION, GLOBE = (401, 701), (1801, 3600)  # cells of 0.1°, from 90N 0E
SITE = ("--lat", "60", "--lon", "20")


def kelvin(hour: int) -> float:
    return 273.15 + hour % 24


def write_netcdf(path: Path, form: Literal["NETCDF4", "NETCDF3_64BIT_OFFSET"]) -> int:
    """NetCDF-4 gets chunks as large as those of a Copernicus download."""

    rows, columns = REGION
    hours, at_once = -(-BYTES // (4 * rows * columns)), 100
    with netCDF4.Dataset(path, "w", format=form) as file:
        axes = {"time": np.arange(hours), "latitude": 90 - np.arange(rows) / 10, "longitude": np.arange(columns) / 10}
        for name, values in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", (name,))[:] = values
        file["time"].units = f"hours since {START}"
        field = file.createVariable("t2m", "f4", tuple(axes), chunksizes=(at_once, rows, columns // 2 + 1))
        field.units = "K"
        for first in range(0, hours, at_once):
            block = np.array([kelvin(hour) for hour in range(first, min(hours, first + at_once))], np.float32)
            field[first : first + len(block)] = np.broadcast_to(block[:, None, None], (len(block), rows, columns))
    return hours


def write_grib(path: Path, shape: tuple[int, int]) -> int:

    rows, columns = shape
    handle = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib1")
    keys = {
        "class": "ea",
        "paramId": 167,
        "Ni": columns,
        "Nj": rows,
        "latitudeOfFirstGridPointInDegrees": 90,
        "latitudeOfLastGridPointInDegrees": 90 - (rows - 1) / 10,
        "longitudeOfLastGridPointInDegrees": (columns - 1) / 10,
        "iDirectionIncrementInDegrees": 0.1,
        "jDirectionIncrementInDegrees": 0.1,
        "bitsPerValue": 16,
    }
    eccodes.codes_set_key_vals(handle, keys)
    ripple = np.arange(rows * columns) % 2 / 1000  # a constant field would take no room
    hours = 0
    with path.open("wb") as file:
        while file.tell() < BYTES:
            valid = START + timedelta(hours=hours)
            eccodes.codes_set_key_vals(handle, {"dataDate": int(f"{valid:%Y%m%d}"), "dataTime": valid.hour * 100})
            eccodes.codes_set_values(handle, kelvin(hours) + ripple)
            file.write(eccodes.codes_get_message(handle))
            hours += 1
    return hours


def tables(folder: Path) -> Iterator[str]:
    writers: dict[str, Callable[[Path], int]] = {
        "NetCDF-4": partial(write_netcdf, form="NETCDF4"),
        "classic NetCDF": partial(write_netcdf, form="NETCDF3_64BIT_OFFSET"),
        "regional GRIB": partial(write_grib, shape=REGION),
        "global GRIB": partial(write_grib, shape=GLOBE),
    }
    path, rows = folder / "grid", []
    for name, write in writers.items():
        hours, db = write(path), folder / f"{name}.db"
        cost = command(db, "import", path, "--site", "large", *SITE)
        with open_workspace(load_settings(db=db)) as workspace:
            stored = workspace.record(workspace.site()).history["t2m"]
        assert stored.round(1).tolist() == [hour % 24 for hour in range(hours)]
        rows.append([name, path.stat().st_size / 1e9, cost])
        path.unlink()
    yield markdown(["File", "GB", "`import`"], rows)
