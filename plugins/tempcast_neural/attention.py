"""The attention layers. Each returns its result and the weights that it used."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class FeatureAttention(nn.Module):
    """x' = x ⊙ softmax(xW + b), over the features. W starts with the forest's importances on its diagonal."""

    def __init__(self, importance: Sequence[float]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.diag(torch.tensor(importance)))
        self.bias = nn.Parameter(torch.zeros(len(importance)))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:  # all three are (batch, time, features)
        weights = (features @ self.weight + self.bias).softmax(dim=-1)
        return features * weights, weights


class KeyValueAttention(nn.Module):
    """context = Σ softmax(uᵀ tanh(Wk h + bk)) (Wv h + bv), over time."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)
        for layer in (self.key, self.value, self.score):
            nn.init.xavier_uniform_(layer.weight)
        for layer in (self.key, self.value):
            nn.init.zeros_(layer.bias)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:  # (batch, time, width) -> (batch, width), (batch, time)
        weights = self.score(self.key(states).tanh()).softmax(dim=1)
        # The weights sum to 1, so the value of the weighted state is the weighted sum of the values.
        return self.value((weights * states).sum(dim=1)), weights.squeeze(-1)


class TimeAttention(nn.Module):
    """context = Σ softmax(tanh(wᵀh + b)) h, over time."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:  # (batch, time, width) -> (batch, width), (batch, time)
        weights = self.score(states).tanh().softmax(dim=1)
        return (weights * states).sum(dim=1), weights.squeeze(-1)
