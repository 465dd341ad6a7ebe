"""Paper A's graph convolutional network over adjacent rings (3.2, Table 2)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from ringcast.arrays import Floats
from ringcast.paper_a.adjacency import chain
from ringcast.paper_a.estimator import Examples, Scaled
from ringcast.paper_a.training import Network, Recipe, isolated_torch, train
from ringcast.parallel import spread

WIDTHS = (64, 32, 16)
NODES_PER_BATCH = 4_000  # larger batches fall out of the processor's cache
LONGEST_BATCHED = 300  # rings; on longer graphs `vmap` is slower than one network at a time


class GraphNetwork(nn.Module):
    """Three layers of H <- ReLU(D^-1/2 (A + I) D^-1/2 H W + b), then a linear one.

    The convolution is Kipf and Welling's (2017, arXiv:1609.02907).

    Parameters:
        inputs: The number of features.
        edge_index: The edges of A, from `adjacency.chain`.
    """

    def __init__(self, inputs: int, edge_index: Tensor) -> None:
        super().__init__()
        self.edge_index = edge_index
        sizes = pairwise((inputs, *WIDTHS))
        self.layers: Any = nn.ModuleList(GCNConv(*pair, cached=True) for pair in sizes)
        self.linear = nn.Linear(WIDTHS[-1], 1)

    def forward(self, x: Tensor) -> Tensor:
        """From rings by features to one value per ring."""
        for layer in self.layers:
            x = layer(x, self.edge_index).relu()
        return self.linear(x).squeeze(-1)

    def stages(self) -> list[tuple[str, int]]:
        """The name and the output width of each layer."""
        graph = [(f"graph layer {k}", layer.out_channels) for k, layer in enumerate(self.layers, 1)]
        return [("input", self.layers[0].in_channels), *graph, ("linear", self.linear.out_features)]


class GCN(Network):
    """The graph network, trained on the whole graph at once.

    Parameters:
        recipe: How it is trained.
        rate: The first learning rate.
        edges: Whether rings are joined at all.
        two_way: Whether a ring also draws on later rings, as in the paper.
        target_scaling: `minmax` (0 to 1 on the training rows) or `standard`.
        random_state: The seed of the first weights.

    >>> x = np.linspace(-1, 1, 20)[:, None]
    >>> GCN().fit(x, -10 + 5 * x[:, 0]).predict(x)[[5, 14]].round().tolist()
    [-12.0, -8.0]
    """

    def __init__(
        self,
        recipe: Recipe = Recipe(),
        rate: float = 5e-3,
        edges: bool = True,
        two_way: bool = True,
        target_scaling: str = "minmax",
        random_state: int = 0,
    ) -> None:
        self.recipe = recipe
        self.rate = rate
        self.edges = edges
        self.two_way = two_way
        self.target_scaling = target_scaling
        self.random_state = random_state

    @classmethod
    def fit_many(cls, models: Sequence[Self], examples: Sequence[Examples]) -> list[Self]:
        """As `Model.fit_many`. Networks with the same graph and recipe train as one batch."""
        models = [clone(model) for model in models]
        data = [model._scaled(*each) for model, each in zip(models, examples, strict=True)]
        alike = defaultdict(list)
        for k, model in enumerate(models):
            rings, inputs = data[k].X.shape
            # Padding would reach back along a two-way edge, so those graphs must be equally long.
            length = rings if model.two_way else None
            alike[model.recipe, model.rate, model.edges, inputs, length].append(k)
        batches = []
        for group in alike.values():
            count = ceil(sum(len(data[k].X) for k in group) / NODES_PER_BATCH)
            is_long = len(data[group[0]].X) > LONGEST_BATCHED
            batches += np.array_split(group, len(group) if is_long else min(count, len(group)))
        calls = [([models[k] for k in batch], [data[k] for k in batch]) for batch in batches]
        for batch, fitted in zip(batches, spread(_fit_batch, calls, cls.__name__), strict=True):
            for k, model in zip(batch, fitted, strict=True):
                models[k] = model
        return models

    def for_protocol(self, seed: int, two_way: bool) -> Self:
        """As `Model.for_protocol`. A network that has forward edges only keeps them."""
        return clone(self).set_params(random_state=seed, two_way=self.two_way and two_way)

    def _fit(self, data: Scaled) -> None:
        _fit_batch([self], [data])

    def _predict(self, X: Floats) -> NDArray:
        with isolated_torch():
            return self._run(self._network(*X.shape), X)

    def _network(self, rings: int, inputs: int) -> GraphNetwork:
        return GraphNetwork(inputs, chain(rings if self.edges else 1, self.two_way))


def _fit_batch(models: list[Any], data: list[Scaled]) -> list[Any]:
    first, seeds = models[0], [model.random_state for model in models]
    with isolated_torch():
        network = first._network(*max(each.X.shape for each in data))
        results = train(network, data, seeds, first.rate, first.recipe)
    for model, result in zip(models, results, strict=True):
        model._keep(*result)
    return models
