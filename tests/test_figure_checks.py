"""nbval alone fails on a wrong number in each kind of figure."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from ringcast.reproduce.runner import Run

SETUP = """
import numpy as np
from ringcast.report.page import Page
from ringcast.report.plots.style import panels
x = np.arange(6.0)
right = y = np.array([3.0, 1, 4, 1, 5, 9])
"""
KINDS = {
    "line": "ax.plot(x, y)",
    "scatter": "ax.scatter(x, y)",
    "bar": "ax.bar(x, y)",
    "heat map": "ax.pcolormesh(y.reshape(2, 3))",
    "image": "ax.imshow(y.reshape(2, 3))",
    "band": "ax.fill_between(x, right - 1, y + 1)",
    "trained": "ax.plot(x, y)",
}
CHANGES = {"rounding": "y = right * (1 + 1e-5)", "wrong": "y = right + (x == 2)"}


def test_nbval_passes_rounding_and_fails_one_wrong_value(tmp_path):
    cells = [new_code_cell(SETUP)]
    for _ in CHANGES:
        for kind, call in KINDS.items():
            code = f"figure, (ax,) = panels(height=1)\n{call}\nPage(None).figure(figure, {kind!r})"
            tags = ["nbval-ignore-output"] if kind == "trained" else []
            cells.append(new_code_cell(code, metadata={"tags": tags}))
    path = tmp_path / "figures.ipynb"
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    stored = Run(path, {}).execute(tmp_path)
    for first, change in zip(stored.cells[1 :: len(KINDS)], CHANGES.values(), strict=True):
        first.source = f"{change}\n{first.source}"
    nbformat.write(stored, path)
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)

    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path.name]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert f"{len(KINDS)} failed, {len(KINDS) + 1} passed" in said
    assert set(re.findall(r"^([a-z ]+), panel 1", said, re.M)) == set(KINDS)
    assert "Cell 1 " not in said
