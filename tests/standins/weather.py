"""Weather for any hour and place: a real series, repeated by whole years and moved to the place's solar time."""

import zlib
from functools import cache

import numpy as np
import pandas as pd

from tests.data import seconds

_LONGITUDES = {"chicago": -87.9, "munich": 11.8, "seattle": -122.3, "beijing": 116.4, "canberra": 149.1}
_NOISE = pd.Series(np.random.default_rng(0).normal(size=50_021)).ewm(halflife=8).mean().to_numpy()
_NOISE = _NOISE / _NOISE.std()


class Weather:
    """Methods take hours since 1970 and a longitude, and give a table of t2m, d2m, sp, u10, v10 and tp."""

    def __init__(self, shared, name="chicago"):
        self._start, self._table = _whole_years(shared / "data" / f"{name}.csv")
        self._values = self._table.to_numpy(float)
        self._is_temperature = self._table.columns.isin(["t2m", "d2m"])
        self._longitude = _LONGITUDES.get(name, 0)

    def truth(self, hours, longitude):
        shift = round((longitude - self._longitude) / 15)
        return self._frame(self._values[(np.asarray(hours) + shift - self._start) % len(self._values)])

    def analysis(self, hours, longitude):
        """A model's view of the present: half a degree too warm, more so by day, and a little noisy."""
        return self._off_by(0.5 + 0.4 * _daylight(hours, longitude) + 0.4 * _noise("analysis", hours), hours, longitude)

    def forecast(self, model, runs, hours, longitude):
        """Each model has a bias of its own. Its noise, partly shared with the others, grows with the lead."""
        bias = zlib.crc32(model.encode()) % 21 / 10 - 0.5
        noise = 0.8 * _noise("shared", hours) + 0.6 * _noise(model, hours) + 0.3 * _noise(model, hours + 97 * runs)
        error = bias - 0.8 * _daylight(hours, longitude) + noise * (0.8 + np.maximum(hours - runs, 0) / 80)
        return self._off_by(error, hours, longitude)

    def _off_by(self, error, hours, longitude):
        return self._frame(self.truth(hours, longitude).to_numpy() + np.outer(error, self._is_temperature))

    def _frame(self, values):
        return pd.DataFrame(values, columns=self._table.columns, copy=False)


@cache
def _whole_years(path):
    table = pd.read_csv(path)
    table.index = seconds(table.pop("time")) // 3600
    start, years = table.index[0], (table.index[-1] - table.index[0] + 24) // 8766
    hours = np.arange(start, start + round(years * 365.25) * 24)
    return start, table.reindex(hours).interpolate(limit_direction="both").fillna(0)


def _noise(name, hours):
    return _NOISE[(np.asarray(hours) + zlib.crc32(name.encode())) % len(_NOISE)]


def _daylight(hours, longitude):
    return np.cos(2 * np.pi * (np.asarray(hours) + longitude / 15 - 14) / 24)
