"""Paper A's training recipe (3.2, 3.3), run on many small networks as one batch.

torch's optimiser and scheduler hold one learning rate per tensor, and here each network in a
tensor has its own. So both are written out, and a test compares them with torch's.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.func import functional_call, vmap

from ringcast.model import Floats, Problem
from ringcast.parallel import spread

WEIGHTS_PER_BATCH = 600_000  # larger batches fall out of the processor's cache
ROWS_PER_BATCH = 2_500
_SEEDING = threading.Lock()  # torch has one seed for all the threads of a cluster's worker
HISTORY = ["training loss", "validation loss", "rate"]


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


@dataclass(frozen=True, eq=False)
class Job:
    """One network to train. `inputs` holds what it is given for each row of the problem."""

    problem: Problem
    inputs: Floats
    rate: float
    dropout: float = 0.0


@dataclass(frozen=True, eq=False)
class Trained:
    """The prediction in mm at the best epoch, and the losses of each epoch."""

    prediction: Floats
    history: pd.DataFrame


def train(build: Callable[[], nn.Module], jobs: Sequence[Job], recipe: Recipe) -> list[Trained]:
    """Train a fresh `build()` for each job. A job's result does not depend on the others.

    Shorter jobs are padded at the end, which must not change the network's earlier outputs.
    A network that uses dropout has a `dropout_shape`, and takes a mask of that shape per row.
    """
    weights = sum(weight.numel() for weight in _seeded(build).parameters())
    rows = recipe.batch_size or max(len(job.inputs) for job in jobs)
    size = max(1, min(WEIGHTS_PER_BATCH // weights, ROWS_PER_BATCH // rows))
    batches = np.array_split(np.array(jobs, dtype=object), -(-len(jobs) // size))
    results = spread(_train_batch, [(build, list(batch), recipe) for batch in batches], "networks")
    return [trained for batch in results for trained in batch]


def _seeded(build: Callable[[], nn.Module], seed: int = 0) -> nn.Module:
    """A fresh network. torch's own seed is left as it was."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build()


def _train_batch(build: Callable[[], nn.Module], jobs: list[Job], recipe: Recipe) -> list[Trained]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # too small to share, and the sums then have one order
    try:
        return _Batch(build, jobs, recipe).run()
    finally:
        torch.set_num_threads(threads)


class _Batch:
    """Networks of one shape, each a row of `weights`. `live` lists the jobs still training."""

    def __init__(self, build: Callable[[], nn.Module], jobs: list[Job], recipe: Recipe) -> None:
        self.network, self.jobs, self.recipe = _seeded(build), jobs, recipe
        self.shapes = {name: weight.shape for name, weight in self.network.named_parameters()}
        self.forward = vmap(lambda weights, *given: functional_call(self.network, weights, given))
        problems = [job.problem for job in jobs]
        fresh = {seed: _seeded(build, seed).parameters() for seed in {p.seed for p in problems}}
        vectors = {seed: nn.utils.parameters_to_vector(each) for seed, each in fresh.items()}
        self.weights = torch.stack([vectors[problem.seed] for problem in problems]).detach()
        self.averaged = self.weights.clone()
        self.moments = torch.zeros(len(jobs), 2, self.weights.shape[1], dtype=self.weights.dtype)
        self.inputs = self._padded([job.inputs for job in jobs])
        self.target = self._padded([problem.scaled_target for problem in problems])
        self.tune = self._padded([problem.tune / problem.tune.sum() for problem in problems])
        self.fit = self._padded([problem.fit for problem in problems])
        self.random = [np.random.default_rng(problem.seed) for problem in problems]
        self.rate = np.array([job.rate for job in jobs])
        self.steps = np.zeros(len(jobs), dtype=np.int64)
        self.live = np.arange(len(jobs))

    def run(self) -> list[Trained]:
        count, recipe = len(self.jobs), self.recipe
        history = np.full((count, recipe.epochs, len(HISTORY)), np.nan)
        predictions = np.zeros(self.target.shape)
        best, stale, flat = np.full(count, np.inf), np.zeros(count), np.zeros(count)
        for epoch in range(recipe.epochs):
            live = self.live
            training_loss = self._epoch()
            predicted = self.forward(self._named(self.averaged), self.inputs)
            loss = ((predicted - self.target) ** 2 * self.tune).sum(dim=1).numpy()
            history[live, epoch] = np.column_stack([training_loss, loss, self.rate[live]])

            better = loss < best[live]
            best[live[better]], predictions[live[better]] = loss[better], predicted.numpy()[better]
            stale[live], flat[live] = (stale[live] + 1) * ~better, (flat[live] + 1) * ~better
            self.rate[flat > recipe.plateau] /= 2
            flat[flat > recipe.plateau] = 0
            self._keep(stale[live] < recipe.patience)
            if not len(self.live):
                break
        epochs = pd.RangeIndex(1, recipe.epochs + 1, name="epoch")
        return [
            Trained(
                job.problem.to_mm(prediction[: len(job.inputs)]),
                pd.DataFrame(losses, epochs, HISTORY).dropna(how="all"),
            )
            for job, prediction, losses in zip(self.jobs, predictions, history, strict=True)
        ]

    def _epoch(self) -> NDArray:
        """One pass over each live job's training rows. Gives the mean loss on the way."""
        if self.recipe.batch_size is None:
            total = self._step(self.target, self.fit, self.inputs)
        else:
            orders, masks = zip(*map(self._shuffle, self.live.tolist()), strict=True)
            # Whole steps, so that a job's sums have one order whatever else is in the batch.
            padded = partial(self._padded, multiple=self.recipe.batch_size)
            rows = (torch.arange(len(orders))[:, None], padded(orders).long())
            used = padded([np.ones(len(order)) for order in orders])
            parts = (self.target[rows], used, self.inputs[rows], padded(masks))
            steps = zip(*(part.split(self.recipe.batch_size, dim=1) for part in parts), strict=True)
            total = torch.stack([self._step(*step) for step in steps]).sum(dim=0)
        return (total / self.fit.sum(dim=1)).numpy()

    def _shuffle(self, k: int) -> tuple[NDArray, NDArray]:
        """Job k's training rows in a new order, and a dropout mask for each."""
        job, random = self.jobs[k], self.random[k]
        order = random.permutation(np.flatnonzero(job.problem.fit))
        shape: Any = self.network.dropout_shape
        return order, (random.random((len(order), *shape)) >= job.dropout) / (1 - job.dropout)

    def _step(self, target: Tensor, used: Tensor, *given: Tensor) -> Tensor:
        """One update from the `used` rows. Gives each job's sum of squared errors."""
        weights = self.weights.detach().requires_grad_()
        squares = ((self.forward(self._named(weights), *given) - target) ** 2 * used).sum(dim=1)
        count = used.sum(dim=1)
        (gradient,) = torch.autograd.grad((squares / count.clamp(min=1)).sum(), weights)
        shrink = (self.recipe.clip / (gradient.norm(dim=1) + 1e-6)).clamp(max=1)

        moving = count.numpy() > 0
        self.steps[self.live] += moving
        steps = self.steps[self.live]
        average = np.full(len(steps), self.recipe.average)
        if self.recipe.warm_up:
            average = np.minimum(average, (1 + steps) / (10 + steps))
        average[steps == 1] = 0  # the average starts from the first step's weights
        state = [
            part.numpy() for part in (self.weights, self.averaged, self.moments, gradient, shrink)
        ]
        _update(*state, moving, steps, self.rate[self.live], average, self.recipe.weight_decay)
        return squares.detach()

    def _keep(self, going: NDArray[np.bool_]) -> None:
        if not going.all():
            self.live = self.live[going]
            for name in ("weights", "averaged", "moments", "inputs", "target", "tune", "fit"):
                setattr(self, name, getattr(self, name)[going])

    def _named(self, weights: Tensor) -> dict[str, Tensor]:
        parts = weights.split([shape.numel() for shape in self.shapes.values()], dim=1)
        pairs = zip(self.shapes.items(), parts, strict=True)
        return {name: part.unflatten(1, shape) for (name, shape), part in pairs}

    def _padded(self, arrays: Sequence[NDArray], multiple: int = 1) -> Tensor:
        rows = -(-max(map(len, arrays)) // multiple) * multiple
        padded = np.zeros((len(arrays), rows, *arrays[0].shape[1:]))
        for place, array in zip(padded, arrays, strict=True):
            place[: len(array)] = array
        return torch.from_numpy(padded).to(self.weights.dtype)


@njit(cache=True, nogil=True, error_model="numpy")
def _update(
    weights: NDArray,
    averaged: NDArray,
    moments: NDArray,
    gradient: NDArray,
    shrink: NDArray,
    moving: NDArray,
    steps: NDArray,
    rate: NDArray,
    average: NDArray,
    weight_decay: float,
) -> None:
    """Clip, take an AdamW step and move the average, in one pass over the memory."""
    real = weights.dtype.type
    for k in np.flatnonzero(moving):
        keep, stride = real(1 - rate[k] * weight_decay), real(rate[k] / (1 - 0.9 ** steps[k]))
        unbias, follow = real(1 / np.sqrt(1 - 0.999 ** steps[k])), real(1 - average[k])
        w, a, m, v, grad = weights[k], averaged[k], moments[k, 0], moments[k, 1], gradient[k]
        clip = shrink[k]
        for i in range(len(w)):
            g = grad[i] * clip
            m[i] += real(0.1) * (g - m[i])
            v[i] += real(0.001) * (g * g - v[i])
            w[i] = keep * w[i] - stride * m[i] / (np.sqrt(v[i]) * unbias + real(1e-8))
            a[i] += follow * (w[i] - a[i])
