"""Paper A, Eq. 7-8: the graph of adjacent rings (3.2)."""

import torch
from torch import Tensor
from torch_geometric.utils import to_dense_adj


def chain(rings: int, two_way: bool = True) -> Tensor:
    """Eq. 7: the edges E = {(i, i + 1), (i + 1, i)} between adjacent rings.

    Parameters:
        rings: The number of nodes.
        two_way: Whether a ring also draws on the next one, as in the paper. A forecast cannot.

    Returns:
        torch-geometric's `edge_index`: a row of sources above a row of targets.

    >>> chain(3).tolist()
    [[0, 1, 1, 2], [1, 2, 0, 1]]
    """
    forward = torch.stack([torch.arange(rings - 1), torch.arange(1, rings)])
    if two_way:
        return torch.cat([forward, forward.flip(0)], dim=1)
    return forward


def adjacency_matrix(rings: int, two_way: bool = True) -> Tensor:
    """Eq. 8: A + I, for showing. In the network, `GCNConv` adds the self-loops itself.

    Parameters:
        rings: The number of nodes.
        two_way: As for `chain`.

    Returns:
        A square matrix whose entry (i, j) is 1 where ring i draws on ring j.

    >>> adjacency_matrix(3).int().tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    return to_dense_adj(chain(rings, two_way), max_num_nodes=rings)[0].T + torch.eye(rings)
