"""Paper A's training recipe (3.2, 3.3), for one network or for many at once."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ringcast.paper_a.estimator import Model, Scaled
from ringcast.paper_a.stacking import Stack

HISTORY = ["training loss", "validation loss", "rate"]
_TORCH = threading.Lock()  # torch has one random state for all the threads of a cluster's worker


@dataclass(frozen=True)
class Recipe:
    """How a network is trained: AdamW on the mean squared error of the scaled target.

    Attributes:
        epochs: The most passes over the training rows.
        weight_decay: AdamW's decay.
        clip: The largest norm of the gradient.
        patience: Epochs without a better validation loss before training stops, or None.
        plateau: The rate is halved after more than this many such epochs.
        average: Decay of the moving average of the weights, which validates and predicts.
            With 0 there is no averaging.
        warm_up: Whether that decay starts low, as min(average, (1 + step) / (10 + step)).
        restore_best: Whether the best epoch's weights are kept, or else the last epoch's.
    """

    epochs: int = 300
    weight_decay: float = 1e-4
    clip: float = 1.0
    patience: int | None = 50
    plateau: int = 20
    average: float = 0.999
    warm_up: bool = True
    restore_best: bool = True

    def decay(self, step: int) -> float:
        """The share of the weight average that is kept at a step, counted from 1."""
        if step == 1:
            return 0.0
        if self.warm_up:
            return min(self.average, (1 + step) / (10 + step))
        return self.average


class Network(Model):
    """A model that is trained by the recipe.

    Attributes:
        weights_: The `state_dict` that predicts.
        history_: The training loss, validation loss and rate of each epoch, counted from 1.
            Losses are mean squared errors of the scaled target.
        best_epoch_: The epoch with the least validation loss.
    """

    rate: float
    recipe: Recipe
    random_state: int

    def _keep(self, weights: dict[str, Tensor], history: pd.DataFrame) -> None:
        losses = history["validation loss"].to_numpy()
        self.weights_, self.history_, self.best_epoch_ = weights, history, int(losses.argmin()) + 1
        self.validation_loss_ = float(losses.min() if self.recipe.restore_best else losses[-1])

    def _run(self, network: nn.Module, inputs: NDArray) -> NDArray:
        network.load_state_dict(self.weights_)
        with torch.no_grad():
            return network.eval()(torch.tensor(inputs, dtype=torch.get_default_dtype())).numpy()


@contextmanager
def isolated_torch() -> Iterator[None]:
    """Use torch on one thread, and leave its random state as it was.

    The networks are too small to share among threads, and their sums then have one order.
    """
    with _TORCH, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def initial_weights(network: nn.Module, seed: int) -> Tensor:
    """Seed torch, let each layer draw its weights afresh, and give them as one vector."""
    torch.default_generator.manual_seed(seed)
    layer: Any
    for layer in network.modules():
        if hasattr(layer, "reset_parameters"):
            layer.reset_parameters()
    return nn.utils.parameters_to_vector(network.parameters()).detach()


def train(
    network: nn.Module,
    data: Sequence[Scaled],
    seeds: Sequence[int],
    rate: float,
    recipe: Recipe,
    batch_size: int | None = None,
) -> list[tuple[dict[str, Tensor], pd.DataFrame]]:
    """Train a copy of `network` on each set of data. No copy's result depends on the others.

    Parameters:
        network: Gives a value for each row of its input. Shorter sets are padded at the end,
            which must not change its earlier outputs.
        data: What each copy learns from.
        seeds: The seed of each copy.
        rate: The first learning rate.
        recipe: The other settings.
        batch_size: Rows in a step, or None for the whole graph. Only for a single copy.

    Returns:
        For each copy, its averaged weights as a `state_dict`, and its history.
    """
    weights = torch.stack([initial_weights(network, seed) for seed in seeds])
    stack = Stack(network, weights, rate, recipe.weight_decay)
    X, y, training, validation = (_padded(parts) for parts in zip(*data, strict=True))
    kept, history = weights.clone(), np.empty((len(data), recipe.epochs, len(HISTORY)))
    rates, least = np.full(len(data), rate), np.full(len(data), np.inf)
    best_epoch, last_epoch = np.zeros(len(data), int), np.zeros(len(data), int)
    live, step = np.arange(len(data)), 0  # `live` numbers the copies that are still training

    for epoch in range(1, recipe.epochs + 1):
        network.train()
        squares = torch.zeros(len(live))
        for rows in _batches(training, batch_size):
            errors = _squared_errors(
                stack(stack.weights, X[:, rows]), y[:, rows], training[:, rows]
            )
            stack.step(errors / training[:, rows].sum(1), torch.tensor(rates[live]), recipe.clip)
            step += 1
            stack.averaged.lerp_(stack.weights.detach(), 1 - recipe.decay(step))
            squares += errors.detach()

        network.eval()
        with torch.no_grad():
            errors = _squared_errors(stack(stack.averaged, X), y, validation)
        loss = (errors / validation.sum(1)).numpy()
        history[live, epoch - 1] = np.column_stack([squares / training.sum(1), loss, rates[live]])
        last_epoch[live] = epoch

        better = loss < least[live]
        least[live[better]], best_epoch[live[better]] = loss[better], epoch
        saved = np.flatnonzero(better).tolist() if recipe.restore_best else slice(None)
        kept[live[saved].tolist()] = stack.averaged[saved]

        stale = epoch - best_epoch[live]
        rates[live[(stale > 0) & (stale % (recipe.plateau + 1) == 0)]] /= 2
        going = np.flatnonzero(stale < (recipe.patience or np.inf)).tolist()
        if not going:
            break
        if len(going) < len(live):
            live = live[going]
            X, y, training, validation = X[going], y[going], training[going], validation[going]
            stack.keep(going)

    return [
        (stack.named(row.clone()), _table(losses[:epochs]))
        for row, losses, epochs in zip(kept, history, last_epoch, strict=True)
    ]


def _batches(training: Tensor, size: int | None) -> Sequence[Tensor | slice]:
    """The rows of each step in an epoch."""
    if size is None:
        return [slice(None)]
    [mask] = training
    rows = mask.nonzero()[:, 0]
    return rows[torch.randperm(len(rows))].split(size)


def _squared_errors(predicted: Tensor, y: Tensor, mask: Tensor) -> Tensor:
    return (((predicted - y) * mask) ** 2).sum(dim=1)


def _padded(arrays: Sequence[NDArray]) -> Tensor:
    tensors = [torch.tensor(array, dtype=torch.get_default_dtype()) for array in arrays]
    return pad_sequence(tensors, batch_first=True)


def _table(losses: NDArray) -> pd.DataFrame:
    return pd.DataFrame(losses, pd.RangeIndex(1, len(losses) + 1, name="epoch"), HISTORY)
