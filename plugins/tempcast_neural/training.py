"""The one training loop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import dropout1d

from tempcast.core.arrays import Floats, Ints
from tempcast.core.progress import track
from tempcast_neural.network import Network
from tempcast_neural.schedule import Schedule

_BATCHES_CUT_AT_ONCE = 32  # windows overlap, so all of them at once would take many times the series' memory
_VALIDATION_BATCH = 128


@dataclass(frozen=True)
class Lessons:
    """Rows to learn from, and how to cut any of them into inputs and targets. A missing target is NaN."""

    rows: Ints
    cut: Callable[[Ints], tuple[Floats, Floats]]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make everything inside repeat exactly, and leave the caller's random numbers as they were."""
    with (
        torch.random.fork_rng(devices=range(torch.cuda.device_count())),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
    ):
        torch.manual_seed(seed)
        yield


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")


def train(
    network: Network, lessons: Lessons, validation: Lessons, schedule: Schedule, resumed: bool = False
) -> list[float]:
    """Minimise the mean squared error, and leave the network with its best weights.

    Return each epoch's validation loss. A `resumed` network's weights compete too, and their loss comes first.
    """
    device = best_device()
    network.to(device)
    parameters: list[Tensor] = list(network.parameters())
    step, rates = schedule.optimiser(parameters), schedule.rates(len(lessons.rows))
    losses, best = [_loss(network, validation, device)] if resumed else [], _weights(network)
    for _ in track(range(schedule.epochs), "Training the network"):
        network.train()
        for inputs, targets in _batches(lessons, _shuffled(lessons.rows, schedule), schedule.batch, device):
            network.zero_grad()
            total, known = _squared_error(network, dropout1d(inputs.mT, schedule.channel_dropout).mT, targets)
            torch.autograd.backward(total / known.clamp(min=1))
            with torch.no_grad():
                step([parameter.grad for parameter in parameters if parameter.grad is not None], next(rates))
        losses.append(_loss(network, validation, device))
        epochs_since_best = len(losses) - 1 - np.argmin(np.nan_to_num(losses, nan=np.inf))
        if epochs_since_best == 0:
            best = _weights(network)
        elif epochs_since_best >= schedule.patience:
            break
    network.load_state_dict(best)
    network.cpu().eval()
    return losses


def _shuffled(rows: Ints, schedule: Schedule) -> Ints:
    sample: Ints = rows.take(torch.randperm(len(rows))[: schedule.sample].numpy())
    return sample


def _batches(lessons: Lessons, rows: Ints, size: int, device: torch.device) -> Iterator[tuple[Tensor, ...]]:
    stride = size * _BATCHES_CUT_AT_ONCE
    for first in range(0, len(rows), stride):
        parts = lessons.cut(rows[first : first + stride])
        tensors = (torch.as_tensor(part, dtype=torch.float32, device=device) for part in parts)
        yield from zip(*(torch.split(tensor, size) for tensor in tensors), strict=True)


def _squared_error(network: Network, inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Its sum over the known targets, and their number."""
    forecast, _ = network(inputs)
    known = ~targets.isnan()
    return ((forecast - targets.nan_to_num()) * known).square().sum(), known.sum()


@torch.no_grad()
def _loss(network: Network, lessons: Lessons, device: torch.device) -> float:
    network.eval()
    batches = _batches(lessons, lessons.rows, _VALIDATION_BATCH, device)
    totals, counts = zip(*(_squared_error(network, *batch) for batch in batches), strict=True)
    return float(sum(totals) / max(sum(counts), 1))


def _weights(network: Network) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in network.state_dict().items()}
