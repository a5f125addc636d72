"""Load Chronos-2 and forecast, in the peers' own environment: python chronos2.py FILE FURTHER

After the first forecast it makes FURTHER more in one batch, and prints the seconds that each of those took.
"""

import sys
import time

import pandas as pd
import torch
from chronos import Chronos2Pipeline

CONTEXT = 2048

t2m = torch.tensor(pd.read_csv(sys.argv[1], usecols=["t2m"])["t2m"].to_numpy("float32"))
pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2")
pipeline.predict([t2m[-CONTEXT:]], prediction_length=48)
if further := int(sys.argv[2]):
    start = time.perf_counter()
    pipeline.predict([t2m[-CONTEXT - back : -back] for back in range(1, further + 1)], prediction_length=48)
    print((time.perf_counter() - start) / further)
