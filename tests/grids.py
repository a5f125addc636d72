"""Small GRIB, NetCDF and zip files, laid out as Copernicus lays them out."""

import zipfile

import eccodes
import numpy as np
import pandas as pd
import xarray as xr

PARAMETERS = {"t2m": 167, "d2m": 168, "sp": 134, "u10": 165, "v10": 166, "tp": 228, "t": 130}
UNITS = {"t2m": "K", "d2m": "K", "sp": "Pa", "u10": "m s**-1", "v10": "m s**-1", "tp": "m"}


def dataset(start="2020-01-01", latitudes=(44.1, 44.0), longitudes=(20.0, 20.1), **variables):
    """Each variable is a list of hourly values for every cell, or an array of (hours, latitudes, longitudes)."""
    axes = {"latitude": list(latitudes), "longitude": list(longitudes)}
    fields = {}
    for name, values in variables.items():
        values = np.asarray(values, float)
        cube = values if values.ndim == 3 else values[:, None, None] * np.ones((len(latitudes), len(longitudes)))
        fields[name] = (("valid_time", *axes), cube, {"units": UNITS[name]})
    return xr.Dataset(fields, {"valid_time": pd.date_range(start, periods=len(cube), freq="h"), **axes})


def saved(data, path, **options):
    data.to_netcdf(path, **options)
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def message(variable, valid, values, north=44.1, west=20.0, *, step=None, product="l5", **keys):
    """One GRIB field on a 0.1° grid. `values` is one number for 2 × 2 cells, or rows from north to south."""
    valid = pd.Timestamp(valid)
    step = ((valid.hour or 24) if product == "l5" else 0) if step is None else step
    base = valid - pd.Timedelta(hours=step)
    field = np.asarray(values, float) * np.ones((1, 1) if np.ndim(values) else (2, 2))
    rows, columns = field.shape
    handle = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib1")
    settings = {
        "class": product,
        "type": "fc" if step else "an",
        "stream": "oper",
        "expver": "0001",
        "indicatorOfParameter": PARAMETERS[variable],
        "dataDate": int(f"{base:%Y%m%d}"),
        "dataTime": base.hour * 100,
        "P1": step,
        "Ni": columns,
        "Nj": rows,
        "latitudeOfFirstGridPointInDegrees": north,
        "longitudeOfFirstGridPointInDegrees": west,
        "latitudeOfLastGridPointInDegrees": north - 0.1 * (rows - 1),
        "longitudeOfLastGridPointInDegrees": west + 0.1 * (columns - 1),
        "iDirectionIncrementInDegrees": 0.1,
        "jDirectionIncrementInDegrees": 0.1,
        "bitsPerValue": 24,
        "bitmapPresent": 1,
        "missingValue": 1e9,
    }
    for key, value in (settings | keys).items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set_values(handle, np.nan_to_num(field, nan=1e9).ravel())
    encoded = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return encoded


def grib(path, *messages):
    path.write_bytes(b"".join(messages))
    return path
