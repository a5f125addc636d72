"""The multi-scale CNN-LSTM-Attention network of arXiv 2412.07997."""

from torch import Tensor, nn

from tempcast.core.clock import DAY
from tempcast_neural.attention import TimeAttention
from tempcast_neural.model import NeuralModel
from tempcast_neural.network import DROPOUT, Explanation, Network, Shape
from tempcast_neural.paper import CNN_STUDY

_POOL = 2
_UNITS = 100  # in each direction


class CnnLstmNetwork(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(2 * _UNITS, shape)
        self.convolutions = nn.Sequential(
            nn.ZeroPad1d((2, 0)),  # each convolution drops a step, and the newest must keep its place
            nn.Conv1d(shape.channels, 256, 2),
            nn.ReLU(),
            nn.Conv1d(256, 128, 2),
            nn.ReLU(),
            nn.MaxPool1d(_POOL),
        )
        self.lstm = nn.LSTM(128, _UNITS, 2, batch_first=True, dropout=DROPOUT, bidirectional=True)
        self.attention = TimeAttention(2 * _UNITS)
        self.dropout = nn.Dropout(DROPOUT)

    def encode(self, window: Tensor) -> tuple[Tensor, Tensor, Explanation]:
        states, _ = self.lstm(self.convolutions(window.mT).mT)
        summary, weights = self.attention(states)
        states, weights = (pooled.repeat_interleave(_POOL, dim=1) for pooled in (states, weights))
        return self.dropout(summary), states, {"attention": weights / _POOL}


class CnnLstmAttention(NeuralModel):
    window = 3 * DAY
    study = CNN_STUDY
    tuned_cases, guided_cases = 3_000, 2_000

    def build(self, shape: Shape) -> Network:
        return CnnLstmNetwork(shape)
