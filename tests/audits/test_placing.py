import numpy as np
import pandas as pd
import pytest

from ringcast.audits import placing
from ringcast.audits.rules import above, near

VALUES = pd.Series(np.arange(100.0))


@pytest.mark.parametrize(
    ("rule", "category", "share"),
    [
        (near(90, 1), "typical", 0.1),
        (near(91, 1), "rare", 0.09),
        (near(3, 1), "rare", 0.04),
        (near(-1, 5), "out of reach", 0),
        (above(3), "typical", 0.97),  # a bound is met on one side only
    ],
)
def test_the_stated_rule(rule, category, share):
    placed = placing.place(VALUES, rule, {"all": VALUES.index})
    assert (placed["among_stand_ins"], placed["share"]) == (category, pytest.approx(share))


def test_a_result_that_follows_a_trait_varies_with_the_simulator():
    simulators = placing.narrower_simulators(VALUES.to_frame("noise"))
    placed = placing.place(VALUES, above(60), simulators)
    assert (placed["share_least"], placed["share_most"], placed["percentile"]) == (0, 1, 60.5)


@pytest.mark.parametrize("seed", range(5))
def test_turning_the_scale_over_changes_no_share(seed):
    rng = np.random.default_rng(seed)
    values, value = pd.Series(rng.normal(size=51)), rng.normal()
    up, down = (placing.matches(k * values, near(k * value, 1)) for k in (1, -1))
    assert up.equals(down)
