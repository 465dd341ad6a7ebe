import numpy as np

from ringcast.paper_a.adjacency import adjacency_matrix, chain


def test_equation_7_joins_each_ring_to_both_neighbours():
    edges = sorted(map(tuple, chain(31).T.tolist()))
    assert edges == [(i, j) for i in range(31) for j in range(31) if abs(i - j) == 1]


def test_with_forward_edges_a_ring_draws_on_itself_and_the_one_before():
    np.testing.assert_array_equal(adjacency_matrix(5, two_way=False), np.eye(5) + np.eye(5, k=-1))
