"""Temperatures from the text of airport reports, for tables that hold nothing else."""

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats

_FIVE_MINUTE_REPORT = "MADISHF"  # their tenths are made up from whole degrees


def metar_temperatures(reports: pd.Series[str]) -> dict[str, Floats]:
    """Tenths from the remark T0028 where there is one, else whole degrees from the group 03/M10."""
    reports = reports.fillna("").astype(str)
    reports = reports.mask(reports.str.contains(_FIVE_MINUTE_REPORT), "")
    whole = reports.str.extract(r" (M?\d\d)/(M?\d\d)?(?: |$)").replace("^M", "-", regex=True).astype(float)
    signed = reports.str.extract(r" T([01]\d{3})([01]\d{3})?(?: |$)").replace("^1", "-", regex=True).astype(float)
    t2m, d2m = np.where(signed.isna(), whole, signed / 10).T
    return {"t2m": t2m, "d2m": d2m}
