from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import torch

from ringcast.paper_a.gcn import GraphNetwork, chain
from ringcast.paper_a.recurrent import RecurrentNetwork, windows
from ringcast.paper_a.stacking import Recipe
from ringcast.paper_a.training import Job, train


def plain_loop(build, job, recipe):
    """The recipe for one network, from torch's own optimiser, scheduler and clipping."""
    problem, random = job.problem, np.random.default_rng(job.problem.seed)
    torch.manual_seed(problem.seed)
    net = build()
    averaged, steps = deepcopy(net), 0
    x, y = torch.tensor(job.inputs), torch.tensor(problem.scaled_target)
    optimiser = torch.optim.AdamW(net.parameters(), job.rate, weight_decay=recipe.weight_decay)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "min", 0.5, recipe.plateau, 0)
    losses, outputs = [], []
    while len(losses) < recipe.epochs:
        batches = [(np.flatnonzero(problem.fit), None)]
        if size := recipe.batch_size:
            order = random.permutation(batches[0][0])
            kept = (random.random((len(order), *net.dropout_shape)) >= job.dropout) / (
                1 - job.dropout
            )
            batches = [
                (order[k : k + size], kept[k : k + size]) for k in range(0, len(order), size)
            ]
        for rows, kept in batches:
            optimiser.zero_grad()
            output = net(x)[rows] if kept is None else net(x[rows], torch.tensor(kept))
            torch.nn.functional.mse_loss(output, y[rows]).backward()
            torch.nn.utils.clip_grad_norm_(net.parameters(), recipe.clip)
            optimiser.step()
            steps += 1
            decay = min(recipe.average, (1 + steps) / (10 + steps) if recipe.warm_up else 1)
            for old, new in zip(averaged.parameters(), net.parameters(), strict=True):
                old.data.lerp_(new.data, 1 - decay if steps > 1 else 1)
        outputs.append(averaged(x).detach())
        losses.append(float(((outputs[-1] - y)[problem.tune] ** 2).mean()))
        plateau.step(losses[-1])
        if len(losses) - 1 - np.argmin(losses) >= recipe.patience:
            break
    return losses, problem.to_mm(outputs[np.argmin(losses)].numpy())


def assert_same_as_plain_loop(build, jobs, recipe):
    results = train(build, jobs, recipe)
    for job, result in zip(jobs, results, strict=True):
        losses, prediction = plain_loop(build, job, recipe)
        np.testing.assert_allclose(result.history["validation loss"], losses, rtol=1e-6)
        np.testing.assert_allclose(result.prediction, prediction, rtol=1e-6)
    return results


@pytest.mark.parametrize("warm_up", [True, False])
def test_whole_graph_training_is_torchs(make_problem, warm_up):
    jobs = [Job(p, p.features, 5e-3) for p in (make_problem(seed=seed) for seed in range(3))]
    recipe = Recipe(epochs=80, patience=15, plateau=4, clip=0.3, weight_decay=0.1, warm_up=warm_up)
    results = assert_same_as_plain_loop(
        lambda: GraphNetwork(3, chain(24).double()).double(), jobs, recipe
    )
    if warm_up:  # the case must reach the early stop and the cut in the rate
        assert any(len(r.history) < 80 and r.history["rate"].nunique() > 2 for r in results)


def test_minibatch_training_is_torchs_for_jobs_of_different_sizes(make_problem):
    problems = [make_problem(14, seed=1), make_problem(32, seed=2)]
    jobs = [Job(p, windows(p.features), 0.02 / k, 0.2 * k) for k, p in enumerate(problems, 1)]
    recipe = Recipe(epochs=25, batch_size=8, patience=6, plateau=2)
    assert_same_as_plain_loop(lambda: RecurrentNetwork(3, 8).double(), jobs, recipe)


def test_training_leaves_torchs_random_state_alone(make_problem):
    problem, before = make_problem(), torch.get_rng_state()
    train(partial(GraphNetwork, 3, chain(24)), [Job(problem, problem.features, 0.01)], Recipe(2))
    assert torch.equal(torch.get_rng_state(), before)
