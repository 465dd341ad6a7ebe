import numpy as np
import pandas as pd

from ringcast.bngr.screening import screen


def test_each_input_left_out_has_its_reason():
    a, b, c = np.random.default_rng(0).normal(size=(3, 200))
    X = pd.DataFrame({"a": a, "twin": np.exp(a), "b": b, "c": c, "idle": a * (a > 1), "still": 1})
    assert screen(X, pd.Series(2 * a - b), most=2)["decision"].tolist() == [
        "searched",
        "nearly duplicates a",
        "searched",
        "weaker than the 2 searched",
        "one value in over half of the rows",
        "constant",
    ]


def test_a_narrow_table_keeps_even_its_duplicates():
    X = pd.DataFrame({"a": [1, 2, 3], "twin": [1, 2, 3]})
    assert screen(X, X["a"])["decision"].tolist() == ["searched", "searched"]
