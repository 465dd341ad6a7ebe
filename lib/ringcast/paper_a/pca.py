"""Paper A, Eq. 4-6: standardisation and principal component analysis (3.1.4)."""

from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ringcast.imputation import imputer


def reducer(components: int | float | None = 3) -> Pipeline:
    """Eq. 4-6: project standardised features on the leading eigenvectors of their covariance.

    Parameters:
        components: A count, a share of the variance, or None to standardise only.

    Returns:
        An unfitted pipeline with the steps `fill`, `scale` and `pca`.

    >>> reducer(0.95).fit_transform([[1, 10], [2, 20], [3, 30]]).shape
    (3, 1)
    """
    pca = "passthrough" if components is None else PCA(components, svd_solver="full")
    return Pipeline([("fill", imputer()), ("scale", StandardScaler()), ("pca", pca)])
