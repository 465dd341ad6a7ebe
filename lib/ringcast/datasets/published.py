"""The numbers that the papers print, from `data/published.toml`."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ringcast.resources import load_toml

MODELS = {"gcn": "GCN", "lstm": "LSTM+GRU+Attention", "xgboost": "XGBoost"}  # paper A's names


def named(numbers: Iterable[int]) -> str:
    """Paper B's inputs, by their numbers.

    >>> named([2, 3, 4])
    'x2, x3, x4'
    """
    return ", ".join(f"x{number}" for number in numbers)


def _paper(entries: dict[str, Any]) -> dict[str, Any]:
    return {
        key: pd.DataFrame(value["rows"], columns=value["columns"]) if "table" in key else value
        for key, value in entries.items()
    }


A, B = (_paper(entries) for entries in load_toml("published").values())
