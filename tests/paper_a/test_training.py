from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.optim.swa_utils import AveragedModel

from ringcast.paper_a.adjacency import chain
from ringcast.paper_a.gcn import GCN, GraphNetwork
from ringcast.paper_a.lstm import LSTM, RecurrentNetwork, windows
from ringcast.paper_a.training import Recipe, initial_weights

# Strong enough that the clipping, the decay, the cut in the rate and the stop all act.
RECIPE = Recipe(epochs=80, patience=15, plateau=4, clip=0.1, weight_decay=0.1)


@pytest.fixture
def double_precision():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


def plain_loop(network, inputs, examples, model, batch_size=None):
    """The recipe for one network, from torch's own optimiser, scheduler, clipping and averaging."""
    recipe, known = model.recipe, examples.y[examples.training]
    x, y = torch.tensor(inputs), torch.tensor((examples.y - known.min()) / np.ptp(known))
    training = torch.tensor(np.flatnonzero(examples.training))
    initial_weights(network, model.random_state)
    optimiser = torch.optim.AdamW(
        network.parameters(), model.rate, weight_decay=recipe.weight_decay
    )
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "min", 0.5, recipe.plateau, 0)

    def average(old, new, count):
        step = int(count) + 1
        return new.lerp(old, min(recipe.average, (1 + step) / (10 + step) if recipe.warm_up else 1))

    averaged, history, outputs = AveragedModel(network, avg_fn=average).eval(), [], []
    while len(history) < recipe.epochs:
        batches, squares = [training], 0
        if batch_size:
            batches = training[torch.randperm(len(training))].split(batch_size)
        for rows in batches:
            optimiser.zero_grad()
            output = network(x[rows]) if batch_size else network(x)[rows]
            loss = torch.nn.functional.mse_loss(output, y[rows])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), recipe.clip)
            optimiser.step()
            averaged.update_parameters(network)
            squares += loss.item() * len(rows)
        outputs.append(averaged(x).detach())
        loss = float(((outputs[-1] - y)[examples.validation] ** 2).mean())
        history.append((squares / len(training), loss, optimiser.param_groups[0]["lr"]))
        plateau.step(loss)
        best = np.argmin(history, axis=0)[1]
        if len(history) - 1 - best == recipe.patience:
            break
    kept = outputs[best if recipe.restore_best else -1].numpy()
    return history, best + 1, known.min() + np.ptp(known) * kept


def assert_same(model, examples, history, best_epoch, prediction):
    np.testing.assert_allclose(model.history_, history, rtol=1e-6)
    np.testing.assert_allclose(model.predict(examples.X), prediction, rtol=1e-6)
    assert model.best_epoch_ == best_epoch


@pytest.mark.parametrize(
    "changes",
    [{}, {"warm_up": False}, {"average": 0}, {"patience": None, "restore_best": False}],
    ids=str,
)
def test_a_batch_of_graph_networks_trains_as_torch_does(make_examples, double_precision, changes):
    examples = [make_examples(seed=seed) for seed in range(3)]
    models = [GCN(replace(RECIPE, **changes), random_state=seed) for seed in range(3)]
    fitted = GCN.fit_many(models, examples)
    for model, each in zip(fitted, examples, strict=True):
        assert_same(model, each, *plain_loop(GraphNetwork(3, chain(24)), each.X, each, model))
    if not changes:  # the networks must stop at different epochs, and after cuts in the rate
        assert len({len(model.history_) for model in fitted}) > 1
        assert any(model.history_["rate"].nunique() > 2 for model in fitted)


def test_the_recurrent_network_trains_as_torch_does(make_examples, double_precision):
    examples = make_examples(32)
    model = LSTM(8, 0.3, 0.02, recipe=RECIPE, random_state=2).fit(*examples)
    network = RecurrentNetwork(3, 8, 0.3)
    assert_same(model, examples, *plain_loop(network, windows(examples.X), examples, model, 8))


@pytest.mark.parametrize("kind", [GCN, LSTM])
def test_torchs_random_state_is_left_alone(make_examples, kind):
    examples, before = make_examples(), torch.get_rng_state()
    kind(recipe=Recipe(epochs=2)).fit(*examples).predict(examples.X)
    assert torch.equal(torch.get_rng_state(), before)
