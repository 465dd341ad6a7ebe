import numpy as np
import pytest
from hypothesis import settings

from ringcast.paper_a.model import Problem

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def make_problem():
    def make(rows=24, seed=0, two_way=True, tune=5):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(rows, 3))
        target = -20 + 4 * features[:, 0] + rng.normal(size=rows)
        late = np.arange(rows) >= rows - tune
        return Problem(features, target, fit=~late, tune=late, two_way=two_way, seed=seed)

    return make
