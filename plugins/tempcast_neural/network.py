"""What every network is built from and gives back."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

DROPOUT = 0.2

_HOURLY_UNITS = 64
_SUMMARY_GAIN = 0.1  # beside the hourly output; at full strength, it learns each spell of weather by heart


@dataclass(frozen=True)
class Shape:
    variables: int  # the first channels of the input; feature attention weighs these
    channels: int
    horizon: int
    importance: tuple[float, ...] = ()  # the forest's, for each variable
    gain: float = 1  # multiplies the feature attention, whose weights sum to 1
    silent: bool = False  # whether the output starts at zero, so that training starts from the baseline
    ahead: bool = False  # whether the input goes on past the issue hour, with a step for each lead


Explanation = dict[str, Tensor]


class HourlyOutput(nn.Module):
    """One summary is too narrow for every hour's guidance, so each coming hour also skips straight to its own lead."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(channels, _HOURLY_UNITS)
        self.output = _silence(nn.Linear(width + _HOURLY_UNITS, 1))

    def forward(self, inputs: Tensor, states: Tensor) -> Tensor:  # both (batch, leads, ...) -> (batch, leads)
        output: Tensor = self.output(torch.cat([states, self.hidden(inputs).relu()], dim=-1))
        return output.squeeze(-1)


class Network(nn.Module):
    """Maps (batch, time, channels) to a summary of the window, and that to every lead."""

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.output = nn.Linear(width, shape.horizon)
        self.hourly = HourlyOutput(shape.channels, width) if shape.ahead else None
        if shape.silent:
            _silence(self.output)

    def encode(self, window: Tensor) -> tuple[Tensor, Tensor, Explanation]:
        """The summary, (batch, width), and states that end with the window's last hour, (batch, hours, width)."""
        raise NotImplementedError

    def forward(self, window: Tensor) -> tuple[Tensor, Explanation]:
        summary, states, explanation = self.encode(window)
        output, horizon = self.output(summary), self.shape.horizon
        if self.hourly:
            output = _SUMMARY_GAIN * output + self.hourly(window[:, -horizon:], states[:, -horizon:])
            if "attention" in explanation:
                weights = explanation["attention"]
                explanation |= {"attention": weights[:, :-horizon], "attention_ahead": weights[:, -horizon:]}
        return output, explanation


def _silence(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
