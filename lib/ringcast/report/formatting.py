"""Names and tables as Markdown."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ringcast.io.output import escape_markdown
from ringcast.phrases import show


def listed(names: Iterable[object]) -> str:
    """Headers from a file, ready to stand in a sentence."""
    return ", ".join(map(escape_markdown, names)) or "none"


def markdown_table(table: pd.DataFrame) -> str:
    """A table with worded headings and rounded numbers."""
    cells = table.astype(object).map(_cell).rename(columns=_heading)
    return cells.to_markdown(index=False, disable_numparse=True)


def _heading(column: object) -> str:
    """A column's name as words, which can wrap.

    >>> _heading("test_rmse_mm"), _heading("r2_median")
    ('test RMSE (mm)', 'R² median')
    """
    words = re.sub(r"_(mm2?|pct)$", r" (\1)", str(column)).replace("_", " ")
    words = re.sub(r"\b(rmse|mae|sd|crps|gcn)\b", lambda found: found[0].upper(), words)
    return escape_markdown(
        re.sub(r"\b(r|mm)2\b", r"\1²", words).replace("r²", "R²").replace("(pct)", "(%)")
    )


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return escape_markdown(show(value))
    if np.isnan(value):
        return ""
    if 0 < abs(value) < 1e-3:
        return f"{value:.1e}"
    decimals = 3 if abs(value) < 10 else 2 if abs(value) < 1000 else 1
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")
