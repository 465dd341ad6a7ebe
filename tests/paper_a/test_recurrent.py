import numpy as np
import pytest
import torch

from ringcast.paper_a.recurrent import Recurrent, RecurrentNetwork
from ringcast.paper_a.stacking import Recipe


@pytest.mark.parametrize(
    ("name", "layer", "inputs"), [("lstm", torch.nn.LSTM, 3), ("gru", torch.nn.GRU, 8)]
)
def test_written_out_steps_equal_torchs_layers(name, layer, inputs):
    torch.manual_seed(0)
    net, theirs, x = (
        RecurrentNetwork(3, 8),
        layer(inputs, 8, batch_first=True),
        torch.randn(5, 3, inputs),
    )
    theirs.load_state_dict({f"{k}_l0": v for k, v in getattr(net, name).state_dict().items()})
    torch.testing.assert_close(getattr(net, f"run_{name}")(x), theirs(x)[0])


def test_the_default_grid_is_the_papers_27(make_problem):
    trials = Recurrent(recipe=Recipe(epochs=1, batch_size=8)).fit(make_problem()).trials_[0]
    assert len(trials.drop_duplicates(["units", "dropout", "rate"])) == 27


def test_the_winner_has_the_least_loss_and_can_be_reused(make_problem):
    problem = make_problem(40)
    model = Recurrent([8], [0.0, 0.5], [1e-5, 3e-2], Recipe(epochs=30, batch_size=8)).fit(problem)
    error = (model.predictions_[0] - problem.target)[problem.tune] / problem.target[
        problem.fit
    ].std()
    assert np.mean(error**2) == pytest.approx(model.trials_[0]["validation loss"].min(), rel=1e-4)
    assert model.tuned().rates == [3e-2]
    np.testing.assert_allclose(
        model.tuned().fit(problem).predictions_, model.predictions_, atol=1e-3
    )
