"""Networks of one shape as the rows of one matrix of weights, so that they train as one batch.

This is torch's "model ensembling" pattern: `vmap` over `functional_call` of a single module.
"""

import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap


class Stack:
    """Copies of `network` under one `torch.optim.AdamW`, each at a rate of its own.

    Attributes:
        weights: A row for each copy, in the order of `network.parameters()`.
        averaged: The moving average of the weights.
    """

    def __init__(self, network: nn.Module, weights: Tensor, rate: float, decay: float) -> None:
        self.network, self.rate = network, rate
        self.shapes = {name: weight.shape for name, weight in network.named_parameters()}
        self.sizes = [shape.numel() for shape in self.shapes.values()]
        self.weights, self.averaged = nn.Parameter(weights), weights.clone()
        self.optimiser = torch.optim.AdamW([self.weights], rate, weight_decay=decay, fused=True)

    def named(self, row: Tensor) -> dict[str, Tensor]:
        """One row of weights as the network's `state_dict`."""
        parts = zip(self.shapes.items(), row.split(self.sizes), strict=True)
        return {name: part.view(shape) for (name, shape), part in parts}

    def __call__(self, weights: Tensor, inputs: Tensor) -> Tensor:
        """Run each row of `weights` on its own inputs."""
        if len(weights) == 1:  # quicker, and `vmap` cannot batch nn.LSTM
            return self._run(weights.squeeze(0), inputs.squeeze(0)).unsqueeze(0)
        return vmap(self._run)(weights, inputs)

    def _run(self, row: Tensor, inputs: Tensor) -> Tensor:
        return functional_call(self.network, self.named(row), inputs, tie_weights=False)

    def step(self, losses: Tensor, rates: Tensor, clip: float) -> None:
        """Clip each copy's gradient to the norm `clip`, and take its AdamW step at its rate."""
        [gradient] = torch.autograd.grad(losses.sum(), self.weights)
        norms = gradient.norm(dim=1, keepdim=True)
        self.weights.grad = gradient.mul_((clip / (norms + 1e-6)).clamp(max=1))
        if bool((rates == self.rate).all()):
            self.optimiser.step()
            return
        weights = self.weights.detach()
        before = weights.clone()
        self.optimiser.step()
        # AdamW's step is linear in the rate, so a part of the step is the step at a lower rate.
        weights.lerp_(before, (1 - rates / self.rate).to(weights.dtype).unsqueeze(1))

    def keep(self, rows: list[int]) -> None:
        """Drop the other copies, and their part of the optimiser's state."""
        state = self.optimiser.state.pop(self.weights)
        self.weights = nn.Parameter(self.weights.detach()[rows])
        self.averaged = self.averaged[rows]
        self.optimiser.param_groups[0]["params"] = [self.weights]
        moments = {name: state[name][rows] for name in ("exp_avg", "exp_avg_sq")}
        self.optimiser.state[self.weights] = state | moments
