"""GRIB, read message by message.

Laid out as hypercubes, a file would lose variables whose times differ and one of two versions of an hour,
and every field that a selection touches would be in memory at once.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import cfgrib
import eccodes
import numpy as np
from cfgrib.messages import MISSING_VAUE_INDICATOR

from tempcast.core.arrays import Floats
from tempcast.sources.grid.cells import Nearby, Point, check_grid_size, find_nearby
from tempcast.sources.grid.files import GridFile, damaged
from tempcast.sources.grid.series import (
    ERA5,
    ERA5_LAND,
    PROVISIONAL_EXPVER,
    UNKNOWN,
    Contents,
    Product,
    Series,
    check_length,
    in_our_units,
    not_hourly_history,
    variable_named,
    whole_hours,
)

_CLASSES = {"ea": ERA5, "l5": ERA5_LAND}
_ENSEMBLE_TYPES = ("cf", "pf", "em", "es")
_MEAN_STREAMS = ("moda", "mnth", "edmo", "edmm")
_PADDING = 120  # ECMWF pads each message to a multiple of this many bytes


def read_grib(file: GridFile, site: Point | None) -> Contents:
    try:
        return _read(file, site)
    except (eccodes.GribInternalError, LookupError, ValueError) as error:
        raise damaged(file.name, error) from error


def _read(file: GridFile, site: Point | None) -> Contents:
    contents = Contents()
    grids: dict[str, Nearby] = {}
    fields: dict[tuple[str, str, Product, str], list[tuple[datetime, bool, Floats]]] = defaultdict(list)
    for message in _messages(file):
        if not (variable := variable_named(short_name := message["shortName"])):
            contents.others.add(short_name)
            continue
        product = _product(file.name, message, variable)
        if (grid := message["md5GridSection"]) not in grids:
            check_grid_size(file.name, message["numberOfPoints"])
            grids[grid] = find_nearby(file.name, _array(message, "latitudes"), _array(message, "longitudes"), site)
        valid = datetime.strptime(f"{message['validityDate']}{message['validityTime']:04d}", "%Y%m%d%H%M")
        provisional = message.get("expver") == f"{PROVISIONAL_EXPVER:04d}"
        rows = fields[variable, message["units"], product, grid]
        rows.append((valid, provisional, _array(message, "values")[grids[grid].positions]))
        check_length(file.name, len(rows))
    for (variable, unit, product, grid), rows in fields.items():
        times, marks, block = map(np.array, zip(*rows, strict=True))
        cell, values = grids[grid].nearest_valid(np.where(block == MISSING_VAUE_INDICATOR, np.nan, block))
        hours, values = whole_hours(file.name, times), in_our_units(file.name, variable, values, unit)
        contents.series.append(Series(file.name, variable, product, cell, hours, values, marks))
    return contents


def _messages(file: GridFile) -> Iterator[cfgrib.Message]:
    """Every message. ecCodes passes over what it does not recognise, so this checks that nothing lies between them."""
    end = 0
    with file.path.open("rb") as stream, suppress(EOFError):
        while (start := (message := cfgrib.Message.from_file(stream))["offset:int"]) < end + _PADDING:
            end = start + message["totalLength"]
            yield message
    if file.path.stat().st_size >= end + _PADDING or not end:
        raise damaged(file.name, f"no message at byte {end:,}")


def _product(name: str, message: cfgrib.Message, variable: str) -> Product:
    product, stream = _CLASSES.get(message.get("class"), UNKNOWN), message.get("stream")
    if stream in _MEAN_STREAMS:
        raise not_hourly_history(name, "monthly means")
    if stream == "enda" or message.get("dataType") in _ENSEMBLE_TYPES or message.get("number"):
        raise not_hourly_history(name, "an ensemble")
    # ERA5-Land, and the rain of any reanalysis, are labelled as forecasts too.
    if product is UNKNOWN and variable != "tp" and message["endStep:int"]:
        raise not_hourly_history(name, "a forecast")
    return product


def _array(message: cfgrib.Message, key: str) -> Floats:
    values: Floats = np.atleast_1d(message[key])
    return values
