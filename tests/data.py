"""Real series from the shared folder, read without the product's own reader."""

import numpy as np
import pandas as pd

from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.history import VARIABLES, History


def seconds(times):
    return pd.DatetimeIndex(pd.to_datetime(times, utc=True)).as_unit("s").asi8


def hour(time):
    return int(seconds([time])[0]) // 3600


def read_history(path):
    table = pd.read_csv(path)
    return History.of(
        seconds(table.time) // 3600, {name: table[name].to_numpy() for name in VARIABLES if name in table}
    )


def read_guidance(path):
    table = pd.read_csv(path)
    model, models = pd.factorize(table.model, sort=True)
    values = table.reindex(columns=FIELDS).to_numpy(np.float64)
    return Guidance(tuple(models), model, seconds(table.known_at), seconds(table.valid) // 3600, values)
