"""The numbers that the papers print, from `data/published.toml`."""

from typing import Any

import pandas as pd

from ringcast.resources import load_toml

MODELS = {"gcn": "GCN", "lstm": "LSTM+GRU+Attention", "xgboost": "XGBoost"}  # paper A's names


def _paper(entries: dict[str, Any]) -> dict[str, Any]:
    return {
        key: pd.DataFrame(value["rows"], columns=value["columns"]) if "table" in key else value
        for key, value in entries.items()
    }


A, B = (_paper(entries) for entries in load_toml("published").values())
