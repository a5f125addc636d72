"""ERA5-Land from the Copernicus Climate Data Store."""

from tempcast.sources.history.cds.source import Cds

__all__ = ["Cds"]
