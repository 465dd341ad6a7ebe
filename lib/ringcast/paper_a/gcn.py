"""Paper A's graph convolutional network over adjacent rings (3.2)."""

from collections import defaultdict
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn
from torch_geometric.nn import DenseGCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from ringcast.paper_a.model import Problem
from ringcast.paper_a.stacking import Linear, Recipe, linear
from ringcast.paper_a.training import Job, Trained, train

WIDTHS = (64, 32, 16)
RATE = 5e-3


def chain(nodes: int, two_way: bool = True) -> Tensor:
    """A + I of Eq. 7-8: entry (i, j) is 1 where ring i draws on ring j.

    >>> chain(3).int().tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    return torch.ones(nodes, nodes).triu(-1).tril(1 if two_way else 0)


class GraphNetwork(nn.Module):
    """Three layers of H <- ReLU(D^-1/2 (A + I) D^-1/2 H W + b), then a linear one.

    `adjacency` may join adjacent rings only. torch-geometric holds the weights and normalises
    the graph. The product is written out, so that many networks run as one batch at a cost
    linear in the rings; a test checks it and its gradient against `GCNConv`.
    """

    def __init__(self, inputs: int, adjacency: Tensor) -> None:
        super().__init__()
        self.adjacency = adjacency
        sizes = pairwise((inputs, *WIDTHS))
        self.layers: Any = nn.ModuleList(DenseGCNConv(*pair) for pair in sizes)
        self.linear = Linear(WIDTHS[-1], 1)

    @cached_property
    def shares(self) -> NDArray:
        """The three diagonals of D^-1/2 (A + I) D^-1/2 by ring, and those of its transpose."""
        (source, target), weight = gcn_norm(
            self.adjacency.T.nonzero().T, dtype=self.adjacency.dtype
        )
        shares = weight.new_zeros(2, len(self.adjacency), 3)
        shares[0, target, 1 + source - target] = shares[1, source, 1 + target - source] = weight
        return shares.numpy()

    def forward(self, x: Tensor) -> Tensor:
        """From rings by features to one value per ring."""
        for layer in self.layers:
            x = linear(_Mix.apply(x, self.shares), layer.lin.weight, layer.bias).relu_()
        return self.linear(x).squeeze(-1)

    def stages(self) -> list[tuple[str, Any]]:
        """The name and the output width of each layer."""
        graph = [(f"graph layer {k}", layer.out_channels) for k, layer in enumerate(self.layers, 1)]
        return [("input", self.layers[0].in_channels), *graph, ("linear", self.linear.out_features)]


class _Mix(torch.autograd.Function):
    """Mix each ring's values with its neighbours'. Gradients go back through the transpose."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, shares: NDArray) -> Tensor:
        ctx.transposed = shares[1]
        return torch.from_numpy(_mixed(x.contiguous().numpy(), shares[0]))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(_mixed(gradients[0].contiguous().numpy(), ctx.transposed)), None


@njit(cache=True, nogil=True)
def _mixed(values: NDArray, shares: NDArray) -> NDArray:
    rings, width = values.shape[-2:]
    x = values.reshape(-1, rings, width)
    mixed = np.empty_like(x)
    for k in range(len(x)):
        for i in range(rings):
            before, after = max(i - 1, 0), min(i + 1, rings - 1)
            a, b, c = shares[i, 0], shares[i, 1], shares[i, 2]
            c = c if after > i else x.dtype.type(0)  # a batch may end before the graph does
            for j in range(width):
                mixed[k, i, j] = a * x[k, before, j] + b * x[k, i, j] + c * x[k, after, j]
    return mixed.reshape(values.shape)


class GCN:
    """The graph network, trained on the whole graph at once. Without `edges`, rings stand alone.

    Attributes:
        predictions_: Settlement in mm at every row, for each problem.
        histories_: The losses of each epoch, for each problem.
    """

    def __init__(self, recipe: Recipe = Recipe(), edges: bool = True) -> None:
        self.edges = edges
        self.recipe = recipe

    def fit(self, *problems: Problem) -> Self:
        """Train one network for each problem."""
        alike = defaultdict(list)
        for problem in problems:
            rows, inputs = problem.features.shape
            # Padding would reach back along a two-way edge, so those graphs share a batch by size.
            alike[inputs, problem.two_way, rows * problem.two_way].append(problem)
        trained: dict[Problem, Trained] = {}
        for (inputs, two_way, _), group in alike.items():
            adjacency = chain(max(len(problem.features) for problem in group), two_way)
            adjacency = adjacency if self.edges else adjacency.diag().diag()
            jobs = [Job(problem, problem.features, RATE) for problem in group]
            results = train(partial(GraphNetwork, inputs, adjacency), jobs, self.recipe)
            trained.update(zip(group, results, strict=True))
        self.predictions_ = [trained[problem].prediction for problem in problems]
        self.histories_ = [trained[problem].history for problem in problems]
        return self

    @property
    def searches(self) -> bool:
        """Whether there are settings to choose between."""
        return False

    def tuned(self) -> Self:
        """An unfitted copy; the paper searches no settings for this model."""
        return type(self)(self.recipe, self.edges)
