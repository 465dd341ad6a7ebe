import numpy as np

from ringcast.paper_a.lstm import LSTM, grid_search
from ringcast.paper_a.training import Recipe


def test_the_default_grid_is_the_papers_27():
    settings = {(c["units"], c["dropout"], c["rate"]) for c in grid_search().candidates}
    assert len(settings) == 27
    assert (min(settings), max(settings)) == ((32, 0.2, 1e-4), (128, 0.5, 1e-3))


def test_a_ring_reaches_itself_and_the_next_two(make_examples):
    examples = make_examples(15)
    model, nudged = LSTM(8, recipe=Recipe(epochs=3)).fit(*examples), examples.X.copy()
    nudged[7] += 5
    assert np.flatnonzero(model.predict(nudged) != model.predict(examples.X)).tolist() == [7, 8, 9]


def test_dropout_acts_in_training(make_examples):
    one, two = (LSTM(8, share, recipe=Recipe(epochs=3)).fit(*make_examples()) for share in (0, 0.5))
    assert one.validation_loss_ != two.validation_loss_
