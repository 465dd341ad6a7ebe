import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv

from ringcast.paper_a.gcn import GCN, GraphNetwork, chain
from ringcast.paper_a.stacking import Recipe


def network(nodes, two_way=True):
    torch.manual_seed(0)
    built = GraphNetwork(3, chain(nodes, two_way).double()).double()
    for layer in built.layers:
        torch.nn.init.uniform_(layer.bias, 0, 0.2)
    return built, torch.randn(nodes, 3, dtype=torch.float64)


def test_layers_are_the_normalised_adjacency_product():
    net, x = network(7)
    A = np.eye(7) + np.eye(7, k=1) + np.eye(7, k=-1)
    D = np.diag(A.sum(axis=1) ** -0.5)
    H = x.numpy()
    with torch.no_grad():
        for layer in net.layers:
            H = np.maximum(D @ A @ D @ H @ layer.lin.weight.numpy().T + layer.bias.numpy(), 0)
        assert H.shape == (7, 16)
        np.testing.assert_allclose(
            net(x), H @ net.linear.weight[0].numpy() + net.linear.bias.item()
        )


@pytest.mark.parametrize(("two_way", "rings"), [(True, 31), (False, 31), (False, 20)])
def test_outputs_and_gradients_equal_gcnconvs_on_the_edge_list(two_way, rings):
    net, x = network(31, two_way)
    x = h = x[:rings].requires_grad_()
    pairs = [(i, i + 1) for i in range(rings - 1)]
    edges = torch.tensor(pairs + [pair[::-1] for pair in pairs if two_way]).T
    for layer in net.layers:
        sparse = GCNConv(layer.in_channels, layer.out_channels).double()
        sparse.load_state_dict(layer.state_dict())
        h = sparse(h, edges).relu()
    outputs = net(x), net.linear(h)[:, 0]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x) for each in outputs))


@pytest.mark.parametrize(("two_way", "reach"), [(True, range(4, 11)), (False, range(4, 8))])
def test_the_network_reaches_exactly_three_rings(two_way, reach):
    net, x = network(15, two_way)
    influence = torch.autograd.functional.jacobian(net, x)[7].abs().sum(dim=1)
    assert influence.nonzero()[:, 0].tolist() == list(reach)


@pytest.mark.parametrize("two_way", [True, False])
def test_sharing_a_batch_changes_no_result(make_problem, two_way):
    problems = [make_problem(rows, seed, two_way) for seed, rows in enumerate([20, 26, 20])]
    recipe = Recipe(epochs=60, patience=10)
    together = GCN(recipe=recipe).fit(*problems).predictions_
    for problem, prediction in zip(problems, together, strict=True):
        np.testing.assert_allclose(
            prediction, GCN(recipe=recipe).fit(problem).predictions_[0], atol=1e-3
        )
