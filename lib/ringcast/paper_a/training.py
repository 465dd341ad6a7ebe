"""Paper A's training recipe (3.2, 3.3), run on many small networks as one batch."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ringcast.arrays import Floats, Mask
from ringcast.paper_a.model import Problem
from ringcast.paper_a.stacking import Recipe, Stack
from ringcast.parallel import spread

WEIGHTS_PER_BATCH = 600_000  # larger batches fall out of the processor's cache
ROWS_PER_BATCH = 3_200
_SEEDING = threading.Lock()  # torch has one seed for all the threads of a cluster's worker
HISTORY = ["training loss", "validation loss", "rate"]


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

    The network must also work with a leading axis of jobs on its inputs and on every weight.
    Shorter jobs are padded at the end, which must not change the network's earlier outputs.
    A network that uses dropout has a `dropout_shape`, and takes a mask of that shape per row.
    """
    weights = sum(weight.numel() for weight in _seeded(build).parameters())
    rows = recipe.batch_size or max(len(job.inputs) for job in jobs)
    size = max(1, min(WEIGHTS_PER_BATCH // weights, ROWS_PER_BATCH // rows))
    batches = np.array_split(np.array(jobs, dtype=object), -(-len(jobs) // size))
    results = spread(
        _train_batch, [(build, list(batch), recipe) for batch in batches], "networks", threads=True
    )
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
    """Networks of one shape, trained together. `live` lists the jobs that are still training."""

    def __init__(self, build: Callable[[], nn.Module], jobs: list[Job], recipe: Recipe) -> None:
        self.jobs, self.recipe = jobs, recipe
        problems = [job.problem for job in jobs]
        fresh = {seed: _seeded(build, seed) for seed in {problem.seed for problem in problems}}
        self.stack = Stack([fresh[problem.seed] for problem in problems])
        self.inputs = self._padded([job.inputs for job in jobs])
        self.target = self._padded([problem.scaled_target for problem in problems])
        self.tune = self._padded([problem.tune / problem.tune.sum() for problem in problems])
        self.fit = self._padded([problem.fit for problem in problems])
        self.random = [np.random.default_rng(problem.seed) for problem in problems]
        self.rate = np.array([job.rate for job in jobs])
        self.live = np.arange(len(jobs))

    def run(self) -> list[Trained]:
        count, recipe = len(self.jobs), self.recipe
        history = np.full((count, recipe.epochs, len(HISTORY)), np.nan)
        predictions = np.zeros(self.target.shape)
        best, stale, flat = np.full(count, np.inf), np.zeros(count), np.zeros(count)
        for epoch in range(recipe.epochs):
            live = self.live
            training_loss = self._epoch()
            with torch.inference_mode():
                predicted = self.stack.averaged(self.inputs)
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
                pd.DataFrame(losses[ran], epochs[ran], HISTORY),
            )
            for job, prediction, losses, ran in zip(
                self.jobs, predictions, history, history[:, :, -1] > 0, strict=True
            )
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
        shape: Any = self.stack.network.dropout_shape
        return order, (random.random((len(order), *shape)) >= job.dropout) / (1 - job.dropout)

    def _step(self, target: Tensor, used: Tensor, *given: Tensor) -> Tensor:
        """One update from the `used` rows. Gives each job's sum of squared errors."""
        squares = ((self.stack.network(*given) - target) ** 2 * used).sum(dim=1)
        count = used.sum(dim=1)
        loss = (squares / count.clamp(min=1)).sum()
        self.stack.step(loss, count.numpy() > 0, self.rate[self.live], self.recipe)
        return squares.detach()

    def _keep(self, going: Mask) -> None:
        if not going.all():
            self.live = self.live[going]
            self.stack.keep(going)
            for name in ("inputs", "target", "tune", "fit"):
                setattr(self, name, getattr(self, name)[going])

    def _padded(self, arrays: Sequence[NDArray], multiple: int = 1) -> Tensor:
        rows = -(-max(map(len, arrays)) // multiple) * multiple
        padded = np.zeros((len(arrays), rows, *arrays[0].shape[1:]))
        for place, array in zip(padded, arrays, strict=True):
            place[: len(array)] = array
        return torch.from_numpy(padded).to(self.stack.dtype)
