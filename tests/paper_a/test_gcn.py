import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv

from ringcast.paper_a import gcn
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.training import Recipe

QUICK = Recipe(epochs=40, patience=10)


def test_predictions_are_the_normalised_adjacency_product(make_examples):
    examples = make_examples(12)
    model = GCN(QUICK).fit(*examples)
    weights = {name: weight.numpy() for name, weight in model.weights_.items()}
    A = np.eye(12) + np.eye(12, k=1) + np.eye(12, k=-1)
    D, H = np.diag(A.sum(axis=1) ** -0.5), examples.X
    for k in range(3):
        W, b = weights[f"layers.{k}.lin.weight"], weights[f"layers.{k}.bias"]
        H = np.maximum(D @ A @ D @ H @ W.T + b, 0)
    assert H.shape == (12, 16)
    scaled = H @ weights["linear.weight"][0] + weights["linear.bias"]
    expected = model.offset_ + model.scale_ * scaled
    np.testing.assert_allclose(model.predict(examples.X), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("graph", "reach"),
    [({}, range(4, 11)), ({"two_way": False}, range(7, 11)), ({"edges": False}, [7])],
)
def test_a_ring_reaches_three_rings_along_the_edges(make_examples, graph, reach):
    examples = make_examples(15)
    model, nudged = GCN(QUICK, **graph).fit(*examples), examples.X.copy()
    nudged[7] += 5
    assert np.flatnonzero(model.predict(nudged) != model.predict(examples.X)).tolist() == [*reach]


@pytest.mark.parametrize("nodes_per_batch", [10, 50, 4000])
def test_sharing_a_batch_changes_no_result(make_examples, monkeypatch, nodes_per_batch):
    monkeypatch.setattr(gcn, "NODES_PER_BATCH", nodes_per_batch)
    examples = [make_examples(rows, seed) for seed, rows in enumerate([20, 26, 20] * 2 + [20])]
    models = [GCN(QUICK, two_way=seed < 3, random_state=seed) for seed in range(6)]
    models.append(GCN(QUICK, rate=1e-4))
    for model, batched, each in zip(models, GCN.fit_many(models, examples), examples, strict=True):
        assert not hasattr(model, "weights_")
        alone = model.fit(*each).predict(each.X)
        np.testing.assert_allclose(batched.predict(each.X), alone, atol=1e-3)


def test_a_batch_runs_on_the_libraries_layer_and_optimiser(make_examples, monkeypatch):
    calls = []

    def counted(method):
        return lambda self, *args, **named: calls.append(type(self)) or method(self, *args, **named)

    monkeypatch.setattr(GCNConv, "forward", counted(GCNConv.forward))
    monkeypatch.setattr(torch.optim.AdamW, "step", counted(torch.optim.AdamW.step))
    GCN.fit_many([GCN(Recipe(epochs=5))] * 4, [make_examples()] * 4)
    assert calls.count(torch.optim.AdamW) == 5
    assert calls.count(GCNConv) == 5 * 3 * 2  # epochs, layers, and training with validation
