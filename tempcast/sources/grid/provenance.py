"""Which product a NetCDF file came from. Unlike GRIB it does not say, so this goes by what conversion leaves behind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from tempcast.sources.grid.series import ERA5, ERA5_LAND, UNKNOWN, Product, not_hourly_history

_BY_SPACING = {0.1: ERA5_LAND, 0.25: ERA5}
_LEAD_NAMES = ("step", "forecast_period", "leadtime", "lead_time")
_LONGEST_LEAD = np.timedelta64(24, "h")  # ERA5-Land is laid out as a day of steps from each midnight


def product_of(
    name: str,
    dataset: xr.Dataset,
    fields: Sequence[xr.DataArray],
    latitude: xr.Variable[Any, Any],
    longitude: xr.Variable[Any, Any],
) -> Product:
    """The product that these fields belong to. Forecasts, ensembles and means are refused."""
    spacing = _spacing(fields[0], latitude, longitude)
    # Of the two reanalyses, only ERA5-Land labels its instantaneous fields as forecasts.
    kinds = {field.attrs.get("GRIB_dataType") for field in fields if field.name != "tp"}
    _refuse_other_data(name, dataset, fields, may_have_leads="fc" not in kinds or spacing == 0.1)
    words = f"{name} {dataset.attrs}".lower()
    if dataset.attrs.get("GRIB_centre", "ecmf") != "ecmf":
        return UNKNOWN
    if kinds & {"an", "fc"}:
        product = ERA5 if "an" in kinds else ERA5_LAND
    elif re.search("era5.?land", words):
        product = ERA5_LAND
    else:
        product = _BY_SPACING.get(spacing, ERA5 if "era5" in words else UNKNOWN)
    # A point that a user cut from a gridded download keeps its expver, its number or its history.
    cut_from_grid = {"expver", "number", "time"} & {*dataset.variables}
    one_point = latitude.size == longitude.size == 1 and not {*latitude.dims} & {"latitude", "lat"}
    if one_point and (re.search("timeseries|arco-", words) or not cut_from_grid):
        return Product("ERA5 or ERA5-Land", False) if product is UNKNOWN else replace(product, cumulative=False)
    return product


def _spacing(field: xr.DataArray, *axes: xr.Variable[Any, Any]) -> float:
    """The grid's step in degrees, or 0 if it cannot be told."""
    steps = [np.abs(np.diff(axis.values)).min() for axis in axes if axis.ndim == 1 and axis.size > 1]
    return round(float(field.attrs.get("GRIB_iDirectionIncrementInDegrees", min(steps, default=0))), 3)


def _refuse_other_data(name: str, dataset: xr.Dataset, fields: Sequence[xr.DataArray], *, may_have_leads: bool) -> None:
    for field in fields:
        if field.attrs.get("GRIB_dataType") in ("cf", "pf", "em", "es") or field.attrs.get("GRIB_totalNumber"):
            raise not_hourly_history(name, "an ensemble")
        if str(field.attrs.get("GRIB_stepType")).startswith(("avg", "max", "min")):
            raise not_hourly_history(name, "means or extremes over longer periods")
    for lead in (dataset[key].values for key in _LEAD_NAMES if key in dataset.variables):
        placed = lead.dtype.kind == "m" and "valid_time" in dataset.variables
        if lead.any() and not (may_have_leads and placed and lead.max() <= _LONGEST_LEAD):
            raise not_hourly_history(name, "a forecast")
