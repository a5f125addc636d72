"""What every network is built from and gives back."""

from dataclasses import dataclass

from torch import Tensor, nn

DROPOUT = 0.2


@dataclass(frozen=True)
class Shape:
    variables: int  # the first channels of the input; any others tell the time
    channels: int
    horizon: int
    importance: tuple[float, ...] = ()  # the forest's, for each variable
    gain: float = 1  # multiplies the feature attention, whose weights sum to 1
    silent: bool = False  # whether the output starts at zero, so that training starts from the baseline


Explanation = dict[str, Tensor]


class Network(nn.Module):
    """Maps (batch, time, channels) to a summary of the window, and that to every lead."""

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        self.output = nn.Linear(width, shape.horizon)
        if shape.silent:
            for parameter in self.output.parameters():
                nn.init.zeros_(parameter)

    def summarise(self, window: Tensor) -> tuple[Tensor, Explanation]:
        raise NotImplementedError

    def forward(self, window: Tensor) -> tuple[Tensor, Explanation]:
        summary, explanation = self.summarise(window)
        return self.output(summary), explanation
