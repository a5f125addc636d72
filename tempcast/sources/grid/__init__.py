"""GRIB, NetCDF and Copernicus time-series files, bare or zipped. Their libraries load only when a file is read."""

from tempcast.sources.grid.files import is_grid
from tempcast.sources.grid.joining import GridImport, NoLandCell, read_grids

__all__ = ["GridImport", "NoLandCell", "is_grid", "read_grids"]
