"""Paper A's first baseline: LSTM+GRU+Attention, with its grid search (3.3)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import ParameterGrid
from torch import Tensor, nn

from ringcast.arrays import Floats
from ringcast.paper_a.estimator import Scaled
from ringcast.paper_a.search import Search
from ringcast.paper_a.training import Network, Recipe, isolated_torch, train

WINDOW = 3


def windows(X: Floats) -> Floats:
    """Each row with the two before it. The first row stands for those before the drive.

    Parameters:
        X: Rows by features.

    Returns:
        Rows by window by features, oldest first.

    >>> windows(np.array([[1.0], [2.0], [3.0]]))[:, :, 0].tolist()
    [[1.0, 1.0, 1.0], [1.0, 1.0, 2.0], [1.0, 2.0, 3.0]]
    """
    return X[np.maximum(np.arange(len(X))[:, None] + np.arange(1 - WINDOW, 1), 0)]


class RecurrentNetwork(nn.Module):
    """LSTM, dropout, GRU, attention over the window, dropout, linear.

    The attention is additive (Bahdanau et al., 2015, arXiv:1409.0473): state h_j has the weight
    softmax_j(v^T tanh(W h_j + b)).

    Parameters:
        inputs: The number of features.
        units: The width of each hidden state.
        dropout: The share of values that are dropped in training.
    """

    def __init__(self, inputs: int, units: int, dropout: float = 0.2) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, units, batch_first=True)
        self.gru = nn.GRU(units, units, batch_first=True)
        self.attention = nn.Sequential(
            nn.Linear(units, units), nn.Tanh(), nn.Linear(units, 1, bias=False), nn.Softmax(dim=1)
        )
        self.dropout = nn.Dropout(dropout)
        self.linear = nn.Linear(units, 1)

    def forward(self, x: Tensor) -> Tensor:
        """From rows by window by features to one value per row."""
        states, _ = self.lstm(x)
        states, _ = self.gru(self.dropout(states))
        context = (self.attention(states) * states).sum(dim=1)
        return self.linear(self.dropout(context)).squeeze(-1)

    def stages(self) -> list[tuple[str, int]]:
        """The name and the output width of each layer."""
        return [
            (f"window of {WINDOW}", self.lstm.input_size),
            ("LSTM", self.lstm.hidden_size),
            (f"dropout {self.dropout.p:g}", self.lstm.hidden_size),
            ("GRU", self.gru.hidden_size),
            ("attention", self.linear.in_features),
            (f"dropout {self.dropout.p:g}", self.linear.in_features),
            ("linear", self.linear.out_features),
        ]


class LSTM(Network):
    """The recurrent network at one setting. The paper states the default rate, dropout and batch.

    Parameters:
        units: The width of each hidden state.
        dropout: The share of values that are dropped in training.
        rate: The first learning rate.
        batch_size: Rows in a step.
        recipe: How it is trained.
        target_scaling: `minmax` (0 to 1 on the training rows) or `standard`.
        random_state: The seed of the first weights, the batches and the dropout.
    """

    def __init__(
        self,
        units: int = 32,
        dropout: float = 0.2,
        rate: float = 1e-3,
        batch_size: int = 8,
        recipe: Recipe = Recipe(),
        target_scaling: str = "minmax",
        random_state: int = 0,
    ) -> None:
        self.units = units
        self.dropout = dropout
        self.rate = rate
        self.batch_size = batch_size
        self.recipe = recipe
        self.target_scaling = target_scaling
        self.random_state = random_state

    def _fit(self, data: Scaled) -> None:
        windowed, seeds = [data._replace(X=windows(data.X))], [self.random_state]
        with isolated_torch():
            network = RecurrentNetwork(data.X.shape[1], self.units, self.dropout)
            [result] = train(network, windowed, seeds, self.rate, self.recipe, self.batch_size)
        self._keep(*result)

    def _predict(self, X: Floats) -> NDArray:
        with isolated_torch():
            return self._run(RecurrentNetwork(X.shape[1], self.units), windows(X))


def grid_search(
    units: Sequence[int] = (32, 64, 128),
    dropout: Sequence[float] = (0.2, 0.3, 0.5),
    rate: Sequence[float] = (1e-4, 5e-4, 1e-3),
) -> Search:
    """The recurrent network over a grid of settings, by default the paper's 27.

    Parameters:
        units, dropout, rate: The values to try, as for `LSTM`.

    Returns:
        An unfitted search.
    """
    grid = ParameterGrid({"units": units, "dropout": dropout, "rate": rate})
    return Search(LSTM(), list(grid))
