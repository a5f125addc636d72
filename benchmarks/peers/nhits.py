"""Train N-HiTS on a history table, in the peers' own environment: python nhits.py FILE UNTIL"""

import sys

import numpy as np
import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.losses.pytorch import MQLoss
from neuralforecast.models import NHITS

PAST = ["d2m", "sp", "u10", "v10"]

table = pd.read_csv(sys.argv[1], index_col="time", parse_dates=True).loc[: pd.Timestamp(sys.argv[2]), ["t2m", *PAST]]
table = table.tz_convert(None).asfreq("h").ffill().bfill()
# Standardised once, because its scaling of each window scores worse than persistence.
table = (table - table.mean()) / table.std()
hours = np.arange(len(table))
cycles = {
    f"{wave.__name__}{period}": wave(2 * np.pi * hours / period) for wave in (np.sin, np.cos) for period in (24, 8766)
}
model = NHITS(
    h=48,
    input_size=48,
    hist_exog_list=PAST,
    futr_exog_list=list(cycles),
    loss=MQLoss(quantiles=[level / 10 for level in range(1, 10)]),
    windows_batch_size=256,
    max_steps=1000,
    val_check_steps=50,
    early_stop_patience_steps=4,
    scaler_type="identity",
    enable_progress_bar=False,
    logger=False,
)
series = table.assign(**cycles, unique_id="site").reset_index().rename(columns={"time": "ds", "t2m": "y"})
NeuralForecast([model], freq="h").fit(series, val_size=120 * 24)
