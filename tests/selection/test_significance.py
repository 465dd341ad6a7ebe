import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from ringcast.datasets.noise import noise_drive
from ringcast.selection import regression
from ringcast.selection.significance import DriftTest
from ringcast.selection.terms import Term


def test_effects_are_found_through_drift_also_of_a_pair():
    drive = noise_drive(0, 126, ["white"] * 8, "random walk")
    X = drive.inputs
    y = drive.settlement + 2 * X.x2**2 + 3 * X.x5 * X.x7
    assert set(DriftTest(X, y, drive.position).forward()) == {Term(("x2",)), Term(("x5", "x7"))}


def test_a_straight_line_has_nothing_to_explain():
    drive = noise_drive(0, 40, ["white", "trend"])
    assert DriftTest(drive.inputs.round(), np.arange(40.0), drive.position).forward() == {}


def test_a_proxy_is_dropped_once_its_causes_are_in():
    drive = noise_drive(0, 126, ["white"] * 3)
    X = drive.inputs.assign(x3=drive.inputs @ [1, 1, 0.6])
    test = DriftTest(X, X.x1 + X.x2 + 0.2 * drive.settlement, drive.position)
    assert list(test.forward(most=1)) == [Term(("x3",))]
    assert set(test.forward()) == {Term(("x1",)), Term(("x2",))}


def test_the_bayes_factor_is_a_ratio_of_averaged_densities():
    drive = noise_drive(0, 25, ["white"], "smooth")
    test = DriftTest(drive.inputs, drive.settlement + 0.1 * drive.inputs.x1, drive.position)
    model, columns = test.regression([]), test.basis(Term(("x1",)))
    contrasts = np.linalg.svd(model.design)[0][:, 2:]

    def log_density(size):
        """With the scale unknown it is Student's, in the limit of no degrees of freedom."""
        each = [
            multivariate_t(
                shape=contrasts.T @ (errors + size * columns @ columns.T) @ contrasts, df=1e-9
            )
            for drift in test.drifts
            for errors in map(drift.covariance, range(len(drift.variances)))
        ]
        return logsumexp([density.logpdf(model.cleaned @ contrasts) for density in each])

    sizes = regression.EFFECT_SIZES
    expected = logsumexp([*map(log_density, sizes)]) - np.log(len(sizes)) - log_density(0)
    assert not model.has_step
    assert model.log_factors(columns)[0] == pytest.approx(expected, abs=1e-3)
