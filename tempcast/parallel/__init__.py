"""Running many jobs on local processes or on a Dask cluster."""
