"""Paper A's first baseline: LSTM+GRU+Attention, with its grid search (3.3)."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ringcast.arrays import Floats
from ringcast.paper_a.model import Problem
from ringcast.paper_a.stacking import Linear, Recipe, linear
from ringcast.paper_a.training import Job, Trained, train

WINDOW = 3


def windows(features: Floats) -> Floats:
    """Each row with the two before it. The first row stands for those before the drive.

    >>> windows(np.array([[1.0], [2.0], [3.0]]))[:, :, 0].tolist()
    [[1.0, 1.0, 1.0], [1.0, 1.0, 2.0], [1.0, 2.0, 3.0]]
    """
    return features[np.maximum(np.arange(len(features))[:, None] + np.arange(1 - WINDOW, 1), 0)]


class RecurrentNetwork(nn.Module):
    """LSTM, dropout, GRU, additive attention over the window, dropout, linear.

    torch's recurrent layers hold the weights. Their steps are written out, so that
    many networks can run as one batch; a test checks that the two agree.
    """

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTMCell(inputs, units)
        self.gru = nn.GRUCell(units, units)
        self.attention = nn.Sequential(
            Linear(units, units), nn.Tanh(), Linear(units, 1, bias=False)
        )
        self.linear = Linear(units, 1)
        self.dropout_shape = (2, units)

    def forward(self, x: Tensor, kept: Tensor | None = None) -> Tensor:
        """From rows by window by features to one value per row. `kept` is the dropout mask."""
        states = self.run_lstm(x)
        states = self.run_gru(states if kept is None else states * kept[..., :1, :])
        scores = self.attention(states.flatten(-3, -2)).view(*states.shape[:-1], 1)
        context = (scores.softmax(dim=-2) * states).sum(dim=-2)
        return self.linear(context if kept is None else context * kept[..., 1, :])[..., 0]

    def run_lstm(self, x: Tensor) -> Tensor:
        """The LSTM's state after each row of the window."""
        states: list[Tensor] = []
        memory: Tensor | float = 0.0
        for given in _given(self.lstm, x):
            write, keep, value, show = (given + _recalled(self.lstm, states)).chunk(4, dim=-1)
            memory = keep.sigmoid() * memory + write.sigmoid() * value.tanh()
            states.append(show.sigmoid() * memory.tanh())
        return torch.stack(states, dim=-2)

    def run_gru(self, x: Tensor) -> Tensor:
        """The GRU's state after each row of the window."""
        states: list[Tensor] = []
        for given in _given(self.gru, x):
            reset, keep, value = given.chunk(3, dim=-1)
            old_reset, old_keep, old_value = _recalled(self.gru, states).chunk(3, dim=-1)
            new = (value + (reset + old_reset).sigmoid() * old_value).tanh()
            states.append(new + (keep + old_keep).sigmoid() * ((states[-1] if states else 0) - new))
        return torch.stack(states, dim=-2)

    def stages(self) -> list[tuple[str, int]]:
        """The name and the output width of each layer."""
        return [
            (f"window of {WINDOW}", self.lstm.input_size),
            ("LSTM", self.lstm.hidden_size),
            ("GRU", self.gru.hidden_size),
            ("attention", self.linear.in_features),
            ("linear", self.linear.out_features),
        ]


def _given(cell: nn.RNNCellBase, x: Tensor) -> tuple[Tensor, ...]:
    """What the input adds to the gates, at each row of the window."""
    return (
        linear(x.flatten(-3, -2), cell.weight_ih, cell.bias_ih).view(*x.shape[:-1], -1).unbind(-2)
    )


def _recalled(cell: nn.RNNCellBase, states: list[Tensor]) -> Tensor:
    """What the previous state adds to the gates. The state starts at zero."""
    return linear(states[-1], cell.weight_hh, cell.bias_hh) if states else cell.bias_hh


class Recurrent:
    """Trains every combination of the settings, and keeps the least validation loss.

    Attributes:
        predictions_: The winner's settlement in mm at every row, for each problem.
        histories_: The winner's losses at each epoch, for each problem.
        trials_: Every combination with its validation loss, best first, for each problem.
    """

    def __init__(
        self,
        units: Sequence[int] = (32, 64, 128),
        dropouts: Sequence[float] = (0.2, 0.3, 0.5),
        rates: Sequence[float] = (1e-4, 5e-4, 1e-3),
        recipe: Recipe = Recipe(batch_size=8),
    ) -> None:
        self.units = units
        self.dropouts = dropouts
        self.rates = rates
        self.recipe = recipe

    def fit(self, *problems: Problem) -> Self:
        """Search the grid for each problem."""
        alike = defaultdict(list)
        for units, problem in product(self.units, problems):
            rows = windows(problem.features)
            for rate, dropout in product(self.rates, self.dropouts):
                alike[rows.shape[-1], units].append(Job(problem, rows, rate, dropout))
        tried: dict[Problem, list[tuple[int, float, float, float, Trained]]] = defaultdict(list)
        for (inputs, units), jobs in alike.items():
            results = train(partial(RecurrentNetwork, inputs, units), jobs, self.recipe)
            for job, result in zip(jobs, results, strict=True):
                loss = result.history["validation loss"].min()
                tried[job.problem].append((units, job.dropout, job.rate, loss, result))
        ranked = [sorted(tried[problem], key=lambda trial: trial[3]) for problem in problems]
        self.predictions_ = [trials[0][-1].prediction for trials in ranked]
        self.histories_ = [trials[0][-1].history for trials in ranked]
        names = ["units", "dropout", "rate", "validation loss"]
        self.trials_ = [pd.DataFrame([t[:-1] for t in trials], columns=names) for trials in ranked]
        return self

    @property
    def searches(self) -> bool:
        """Whether there are settings to choose between."""
        return len(self.units) * len(self.dropouts) * len(self.rates) > 1

    def tuned(self) -> Self:
        """An unfitted copy that keeps to the settings that won on the first problem."""
        best = self.trials_[0].iloc[0]
        return type(self)([int(best["units"])], [best["dropout"]], [best["rate"]], self.recipe)
