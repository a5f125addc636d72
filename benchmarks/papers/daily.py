"""The CNN-LSTM-Attention study's task: 30 days in, and the mean temperature of day 31 out."""

from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.papers.hourly import TEST_FROM, record_of
from tempcast.core.arrays import Floats, Ints, known_mean
from tempcast.core.clock import DAY
from tempcast.plugin import State
from tempcast_neural.cnn_lstm import CnnLstmNetwork
from tempcast_neural.network import Shape
from tempcast_neural.paper import CNN_STUDY, dates
from tempcast_neural.training import Lessons, seeded, train

_WINDOW = 30
_LEAST_HOURS = 20  # for a day to have a mean
_BLOCK, _BLOCKS = 10, 8  # one block of days in eight is for validation


@dataclass(frozen=True)
class Days:
    values: Floats  # (days, channels): the daily means with t2m first, then year, month and day
    past: Ints  # the rows to learn, and
    test: Ints  # the rows to forecast


def days_of(site: str) -> Days:
    """Days in solar time. A day is forecast if it and the day before have a temperature."""
    record = record_of(site)
    offset, truth = record.site.solar_offset, record.truth
    numbers = np.arange((truth.start + offset) // DAY, (truth.end + offset) // DAY + 1)
    hours = truth.between(int(numbers[0]) * DAY - offset, (int(numbers[-1]) + 1) * DAY - offset - 1).values
    hours = hours.reshape(len(numbers), DAY, -1)
    means = np.where((~np.isnan(hours)).sum(axis=1) >= _LEAST_HOURS, known_mean(hours, axis=1), np.nan)
    values = np.hstack([means[:, ~np.isnan(means).all(axis=0)], dates(numbers * DAY)])
    rows = np.arange(_WINDOW, len(numbers))
    rows = rows[~np.isnan(values[rows, 0] + values[rows - 1, 0])]
    tested = numbers[rows] >= TEST_FROM // DAY
    return Days(values, rows[~tested], rows[tested])


def train_and_forecast(site: str, seed: int) -> State:
    """One year would be only 365 cases, so this task learns from all the years before the test."""
    days = days_of(site)
    scaling = CNN_STUDY.scaling(days.values[: days.test[0]])
    scaled = scaling(days.values).astype(np.float32)

    def cut(rows: Ints) -> tuple[Floats, Floats]:
        return scaled[rows[:, None] + np.arange(-_WINDOW, 0)], scaled[rows, :1]

    held_out = days.past // _BLOCK % _BLOCKS == 0
    with seeded(seed):
        network = CnnLstmNetwork(Shape(variables=scaled.shape[1] - 3, channels=scaled.shape[1], horizon=1))
        train(network, Lessons(days.past[~held_out], cut), Lessons(days.past[held_out], cut), CNN_STUDY.schedule)
    output, _ = network(torch.as_tensor(cut(days.test)[0]))
    return State({"forecast": scaling.centre[0] + scaling.spread[0] * output.detach().numpy()[:, 0]})
