"""Forecast from a history file and compare two models on its last month: python compare_models.py FILE LAT LON"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tempcast import Tempcast

file, lat, lon = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])

with TemporaryDirectory() as folder:
    store = Tempcast(Path(folder, "example.db"))
    store.import_files(file, "example", lat=lat, lon=lon)

    print(store.forecast(at="last")[["valid", "t2m", "q10", "q90"]].head(), end="\n\n")
    print(store.peaks(at="last", below=2)[["kind", "hour", "t2m", "threshold", "chance"]], end="\n\n")

    last = store.export("history")["time"].max()
    replays = store.backtest(["auto", "persistence"], start=last - pd.Timedelta(days=30))
    print(replays[["model", "forecasts", "rmse"]])
