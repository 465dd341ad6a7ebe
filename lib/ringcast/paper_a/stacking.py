"""Many small networks as one, each weight a stack with a layer for each network.

torch's optimiser holds one learning rate per tensor, and here each layer of a tensor has its
own. So AdamW is written out, and a test compares it with torch's.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from ringcast.arrays import Mask


@dataclass(frozen=True)
class Recipe:
    """How a network is trained: AdamW on the mean squared error of the standardised target.

    Attributes:
        epochs: The most passes over the training rows.
        batch_size: Rows in a step, or None for all of them.
        weight_decay: AdamW's decay.
        clip: The largest norm of the gradient.
        patience: Epochs without a better validation loss before training stops.
        plateau: The rate is halved after more than this many such epochs.
        average: Decay of the moving average of the weights, which does the predicting.
        warm_up: Whether that decay starts low, as min(average, (1 + step) / (10 + step)).
    """

    epochs: int = 300
    batch_size: int | None = None
    weight_decay: float = 1e-4
    clip: float = 1.0
    patience: int = 50
    plateau: int = 20
    average: float = 0.999
    warm_up: bool = True


class Linear(nn.Linear):
    """A linear layer whose weights may also be a stack, with one set for each of many inputs."""

    def forward(self, x: Tensor) -> Tensor:
        """x W^T + b."""
        return linear(x, self.weight, self.bias)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """x W^T + b, also for stacks of all three."""
    if bias is not None and weight.dim() == 3:
        return torch.baddbmm(bias, x, weight.mT)
    return x @ weight.mT if bias is None else x @ weight.mT + bias


class Stack:
    """`network` runs them all at once, and `averaged` does so with their averaged weights."""

    def __init__(self, networks: Sequence[nn.Module]) -> None:
        self.network, self.averaged = deepcopy(networks[0]), deepcopy(networks[0])
        self.dtype = next(self.network.parameters()).dtype
        self.steps = np.zeros(len(networks), dtype=np.int64)
        self.state = {}  # by name: the weights, their average, and Adam's two moments
        for name, _ in self.network.named_parameters():
            # Transposed, as the products and their gradients have them.
            layers = [torch.atleast_2d(each.get_parameter(name)).detach().mT for each in networks]
            weights = np.ascontiguousarray(torch.stack(layers).numpy())
            self.state[name] = [weights, weights.copy(), 0 * weights, 0 * weights]
        self._install()

    def step(self, loss: Tensor, moving: Mask, rate: NDArray, recipe: Recipe) -> None:
        """Take a step on the summed `loss` for the `moving` networks, each at its own rate."""
        gradients = [g.mT.contiguous().numpy() for g in torch.autograd.grad(loss, self.leaves)]
        norm = np.sqrt(sum(_squares(gradient) for gradient in gradients))
        clip = np.minimum(recipe.clip / (norm + 1e-6), 1)
        self.steps += moving
        steps = np.maximum(self.steps, 1)
        decay = np.minimum(recipe.average, (1 + steps) / (10 + steps) if recipe.warm_up else 1)
        follow = np.where(steps > 1, 1 - decay, 1)  # the average starts at the first step's weights
        keep, stride = 1 - rate * recipe.weight_decay, rate / (1 - 0.9**steps)
        factors = np.array(
            [clip, keep, stride, (1 - 0.999**steps) ** -0.5, follow], gradients[0].dtype
        )
        for state, gradient in zip(self.state.values(), gradients, strict=True):
            _update(*state, gradient, moving, factors)

    def keep(self, going: Mask) -> None:
        """Drop the other networks."""
        self.steps = self.steps[going]
        self.state = {name: [part[going] for part in parts] for name, parts in self.state.items()}
        self._install()

    def _install(self) -> None:
        """Put the stacks into the two networks. The tensors share the arrays' memory."""
        for name, parts in self.state.items():
            path, _, attribute = name.rpartition(".")
            for network, part in zip((self.network, self.averaged), parts, strict=False):
                weight = nn.Parameter(torch.from_numpy(part).mT, network is self.network)
                setattr(network.get_submodule(path), attribute, weight)
        self.leaves = list(self.network.parameters())


@njit(cache=True, fastmath={"reassoc"})
def _squares(stack: NDArray) -> NDArray:
    sums = np.zeros(len(stack))
    for k in range(len(stack)):
        layer, total = stack[k].ravel(), 0.0
        for i in range(len(layer)):
            total += layer[i] * layer[i]
        sums[k] = total
    return sums


@njit(cache=True, nogil=True, error_model="numpy")
def _update(
    weights: NDArray,
    averaged: NDArray,
    first: NDArray,
    second: NDArray,
    gradient: NDArray,
    moving: NDArray,
    factors: NDArray,
) -> None:
    """Clip, take an AdamW step and move the average, in one pass over the memory."""
    real = weights.dtype.type
    for k in np.flatnonzero(moving):
        clip, keep, stride, unbias, follow = factors[:, k]
        w, a, grad = weights[k].ravel(), averaged[k].ravel(), gradient[k].ravel()
        m, v = first[k].ravel(), second[k].ravel()
        for i in range(len(w)):
            g = grad[i] * clip
            m[i] += real(0.1) * (g - m[i])
            v[i] += real(0.001) * (g * g - v[i])
            w[i] = keep * w[i] - stride * m[i] / (np.sqrt(v[i]) * unbias + real(1e-8))
            a[i] += follow * (w[i] - a[i])
