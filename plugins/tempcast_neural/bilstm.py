"""The Dual-Attention-BiLSTM of Atmosphere 16(10):1175, 2025, and the study's three ablations of it."""

import torch
from torch import Tensor, nn

from tempcast.core.clock import DAY
from tempcast_neural.attention import FeatureAttention, KeyValueAttention
from tempcast_neural.model import NeuralModel
from tempcast_neural.network import DROPOUT, Explanation, Network, Shape

_UNITS = 32  # in each direction


class BilstmNetwork(Network):
    def __init__(self, shape: Shape, *, over_features: bool, over_time: bool) -> None:
        super().__init__(2 * _UNITS, shape)
        self.feature_attention = FeatureAttention(shape.importance) if over_features else None
        self.lstm = nn.LSTM(shape.channels, _UNITS, 3, batch_first=True, dropout=DROPOUT, bidirectional=True)
        self.time_attention = KeyValueAttention(2 * _UNITS) if over_time else None
        self.dropout = nn.Dropout(DROPOUT)

    def encode(self, window: Tensor) -> tuple[Tensor, Tensor, Explanation]:
        explanation = {}
        if self.feature_attention:
            weather, others = window.tensor_split([self.shape.variables], dim=-1)
            weather, weights = self.feature_attention(weather)
            window = torch.cat([self.shape.gain * weather, others], dim=-1)
            explanation["feature_attention"] = weights.mean(dim=1)
        states, (last_states, _) = self.lstm(window)
        if self.time_attention:
            summary, explanation["attention"] = self.time_attention(states)
        else:
            summary = torch.cat([last_states[-2], last_states[-1]], dim=-1)
        return self.dropout(summary), states, explanation


class Bilstm(NeuralModel):
    window = DAY
    uses_forest = True
    over_features = False
    over_time = False

    def build(self, shape: Shape) -> Network:
        return BilstmNetwork(shape, over_features=self.over_features, over_time=self.over_time)


class BilstmFeature(Bilstm):
    over_features = True


class BilstmKv(Bilstm):
    over_time = True


class Dual(Bilstm):
    over_features = True
    over_time = True
