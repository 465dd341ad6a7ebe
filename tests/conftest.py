import numpy as np
import pytest
from hypothesis import settings

from ringcast.paper_a.estimator import Examples

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def make_examples():
    def make(rows=24, seed=0, held_out=5):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(rows, 3))
        target = -20 + 4 * features[:, 0] + rng.normal(size=rows)
        late = np.arange(rows) >= rows - held_out
        return Examples(features, target, validation=late)

    return make
