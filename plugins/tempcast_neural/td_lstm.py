"""TD-LSTM. The dual-attention study names it without detail, so this is our reading."""

import torch
from torch import Tensor, nn

from tempcast.core.clock import DAY
from tempcast_neural.model import NeuralModel
from tempcast_neural.network import DROPOUT, Explanation, Network, Shape

_PERIOD_DAYS = 7
_WINDOW = (_PERIOD_DAYS + 1) * DAY
_UNITS = 64


class TdLstmNetwork(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(_UNITS, shape)
        self.closeness = nn.Parameter(torch.full((DAY, shape.channels), 0.5))
        self.period = nn.Parameter(torch.full((_PERIOD_DAYS, DAY, shape.channels), 0.5 / _PERIOD_DAYS))
        self.lstm = nn.LSTM(shape.channels, _UNITS, batch_first=True)
        self.dropout = nn.Dropout(DROPOUT)

    def fuse(self, window: Tensor) -> Tensor:  # (batch, 8 days of hours, channels) -> (batch, 24, channels)
        # Days count back from the issue hour. Counted from the valid hour, they would leak beyond lead 24.
        days = torch.unflatten(window, 1, (-1, DAY))
        return self.closeness * days[:, -1] + (self.period * days[:, :-1]).sum(dim=1)

    def encode(self, window: Tensor) -> tuple[Tensor, Tensor, Explanation]:
        past, coming = window.tensor_split([_WINDOW], dim=1)
        states, _ = self.lstm(torch.cat([self.fuse(past), coming], dim=1))
        return self.dropout(states[:, -1]), states, {}


class TdLstm(NeuralModel):
    window = _WINDOW

    def build(self, shape: Shape) -> Network:
        return TdLstmNetwork(shape)
