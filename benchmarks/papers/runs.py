"""Each training run, kept on disk so that an interrupted benchmark resumes."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from benchmarks.papers import daily, hourly
from tempcast.plugin import State

SEEDS = (0, 1, 2)
DAILY = "cnn-lstm-attention"


@dataclass(frozen=True)
class Run:
    site: str
    model: str
    horizon: int
    seed: int

    def file(self, cache: Path) -> Path:
        return cache / f"{self.site}_{self.model}_{self.horizon}_{self.seed}.safetensors"

    def train(self, cache: Path) -> None:
        torch.set_num_threads(1)  # the order of a sum, and so the result, depends on the threads
        if self.model == DAILY:
            state = daily.train_and_forecast(self.site, self.seed)
        else:
            state = hourly.train(self.site, self.model, self.horizon, self.seed)
        arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
        draft = self.file(cache).with_suffix(".part")
        safetensors.numpy.save_file(arrays, draft, {"facts": json.dumps(state.facts)})
        draft.replace(self.file(cache))

    def load(self, cache: Path) -> State:
        with safetensors.safe_open(self.file(cache), "numpy") as file:
            return State(safetensors.numpy.load_file(self.file(cache)), json.loads(file.metadata()["facts"]))


def runs_of(seed: int) -> list[Run]:
    tasks = [(DAILY, 1), *((model, horizon) for horizon in hourly.HORIZONS for model in hourly.NETWORKS)]
    return [Run(site, model, horizon, seed) for site in hourly.SITES for model, horizon in tasks]
