from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from tempcast_neural.network import Network, Shape
from tempcast_neural.optimisers import adam, nadam
from tempcast_neural.schedule import Schedule
from tempcast_neural.training import Lessons, train

SCHEDULE = Schedule(adam, 0.1, "constant", batch=8, epochs=100, patience=3)


class Constant(Network):
    """Its forecast is its output's bias, which starts at 0."""

    def __init__(self):
        super().__init__(1, Shape(1, 1, 2, silent=True))

    def encode(self, window):
        return 0 * window[:, 0], window, {}


def aiming_at(*targets):
    return Lessons(np.arange(8), lambda rows: (np.ones((len(rows), 1, 1)), np.tile(targets, (len(rows), 1))))


def test_training_stops_after_its_patience_and_keeps_the_best_weights():
    network = Constant()
    # Adam moves 0.1 an epoch toward 100, and so passes the validation's 0.5 in the fifth.
    losses = train(network, aiming_at(100, 100), aiming_at(0.5, 0.5), SCHEDULE)
    assert np.sqrt(losses) == pytest.approx([0.4, 0.3, 0.2, 0.1, 0, 0.1, 0.2, 0.3], abs=1e-3)
    assert network.output.bias.tolist() == pytest.approx([0.5, 0.5], abs=1e-3)


def test_a_missing_outcome_teaches_nothing():
    network = Constant()
    train(network, aiming_at(100, np.nan), aiming_at(0.5, np.nan), SCHEDULE)
    assert network.output.bias.tolist() == pytest.approx([0.5, 0], abs=1e-3)


def test_a_resumed_network_that_only_gets_worse_stays_as_it_was():
    network = Constant()
    train(network, aiming_at(100, 100), aiming_at(0, 0), SCHEDULE, resumed=True)
    assert network.output.bias.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (adam, torch.optim.Adam),
        (partial(adam, weight_decay=2), partial(torch.optim.AdamW, weight_decay=2)),
        (nadam, torch.optim.NAdam),
    ],
)
def test_the_optimisers_step_as_torchs_own(ours, theirs):
    mine, other = torch.ones(3), torch.ones(3)
    step, reference = ours([mine]), theirs([other], lr=0.01)
    for gradient in torch.arange(15.0).reshape(5, 3).sin():
        step([gradient], 0.01)
        other.grad = gradient
        reference.step()
    assert mine.tolist() == pytest.approx(other.tolist())


def test_the_rate_decays_by_the_initial_rate_over_the_epochs():
    rates = replace(SCHEDULE, course="decay", rate=0.5, epochs=2).rates(cases=9)
    assert list(rates) == pytest.approx([0.5, 0.5 / 1.25, 0.5 / 1.5, 0.5 / 1.75])
