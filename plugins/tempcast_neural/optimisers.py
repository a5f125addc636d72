"""Adam and NAdam, as calls to torch's functional forms.

The classes in torch.optim take the same steps, but building one imports torch._dynamo. With torch 2.16 that took
1.0 to 1.2 s of CPU, nearly as long as importing torch itself, and every training and weekly update would pay it.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.optim.adam import adam as adam_step
from torch.optim.nadam import nadam as nadam_step

Step = Callable[[list[Tensor], float], None]  # takes the gradients and the learning rate
Optimiser = Callable[[list[Tensor]], Step]  # takes the parameters


def adam(parameters: list[Tensor], weight_decay: float = 0) -> Step:
    """With a weight decay, this is AdamW."""
    means, squares = _moments(parameters)
    counts = [parameter.new_zeros(()) for parameter in parameters]

    def step(gradients: list[Tensor], rate: float) -> None:
        adam_step(
            parameters, gradients, means, squares, [], counts,
            lr=rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=weight_decay, decoupled_weight_decay=True,
            amsgrad=False, maximize=False, fused=True,
        )  # fmt: skip

    return step


def nadam(parameters: list[Tensor]) -> Step:
    means, squares = _moments(parameters)
    products, counts = ([torch.tensor(start) for _ in parameters] for start in (1.0, 0.0))

    def step(gradients: list[Tensor], rate: float) -> None:
        nadam_step(
            parameters, gradients, means, squares, products, counts,
            lr=rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0, momentum_decay=0.004,
        )  # fmt: skip

    return step


def _moments(parameters: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
    return list(map(torch.zeros_like, parameters)), list(map(torch.zeros_like, parameters))
