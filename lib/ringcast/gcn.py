"""Paper A's graph convolutional network over adjacent rings (3.2)."""

from collections import defaultdict
from functools import partial
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch_geometric.nn import DenseGCNConv

from ringcast.model import Problem
from ringcast.stacking import Linear, Recipe
from ringcast.training import Job, Trained, train

WIDTHS = (64, 32, 16)


def chain(nodes: int, two_way: bool = True) -> Tensor:
    """A + I of Eq. 7-8: entry (i, j) is 1 where ring i draws on ring j.

    >>> chain(3).int().tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    return torch.ones(nodes, nodes).triu(-1).tril(1 if two_way else 0)


class GraphNetwork(nn.Module):
    """Three layers of H <- ReLU(D^-1/2 (A + I) D^-1/2 H W + b), then a linear one."""

    def __init__(self, inputs: int, adjacency: Tensor) -> None:
        super().__init__()
        self.adjacency = adjacency
        self.layers = nn.ModuleList(DenseGCNConv(*sizes) for sizes in pairwise((inputs, *WIDTHS)))
        self.linear = Linear(WIDTHS[-1], 1)
        for layer in self.layers:
            # The same weights, in a layer that can also hold a stack of them.
            stackable = Linear(1, 1, bias=False)
            stackable.weight, layer.lin = layer.get_parameter("lin.weight"), stackable

    def forward(self, x: Tensor) -> Tensor:
        """From rings by features to one value per ring."""
        shape = x.shape[:-1]
        adjacency = self.adjacency[: shape[-1], : shape[-1]]
        for layer in self.layers:
            x = layer(x, adjacency, add_loop=False).relu_()
        return self.linear(x).view(shape)

    def stages(self) -> list[tuple[str, Any]]:
        """The name and the output width of each layer."""
        graph = [(f"graph layer {k}", layer.out_channels) for k, layer in enumerate(self.layers, 1)]
        return [("input", self.layers[0].in_channels), *graph, ("linear", self.linear.out_features)]


class GCN:
    """The graph network, trained on the whole graph at once. Without `edges`, rings stand alone.

    Attributes:
        predictions_: Settlement in mm at every row, for each problem.
        histories_: The losses of each epoch, for each problem.
    """

    def __init__(self, rate: float = 5e-3, recipe: Recipe = Recipe(), edges: bool = True) -> None:
        self.edges = edges
        self.rate = rate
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
            jobs = [Job(problem, problem.features, self.rate) for problem in group]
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
        return type(self)(self.rate, self.recipe, self.edges)
