import numpy as np

from ringcast.paper_a.pca import reducer


def test_components_are_the_eigenvectors_of_the_correlation_matrix():
    X = np.random.default_rng(0).normal(size=(30, 5)) @ np.triu(np.ones((5, 5)))
    _, vectors = np.linalg.eigh(np.corrcoef(X.T))
    expected = (X - X.mean(axis=0)) / X.std(axis=0) @ vectors[:, :-4:-1]
    np.testing.assert_allclose(np.abs(reducer(3).fit_transform(X)), np.abs(expected))
