"""What nbval would let through unseen."""

import re

import nbformat
import pytest

from ringcast.report import gallery
from ringcast.reproduce.runner import Run
from ringcast.resources import NOTEBOOKS, load_toml


@pytest.mark.parametrize(
    "path",
    sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("reports/*.ipynb")]),
    ids=lambda path: path.stem,
)
def test_notebooks_are_stored_run_clean_and_checked(path):
    cells = [c for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    tags = [tag for cell in cells for tag in cell.metadata.get("tags", [])]
    printed = [
        output for cell in cells for output in cell.outputs if output.output_type == "stream"
    ]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert tags.count("parameters") == 1
    assert not [output for output in printed if output.name == "stderr" or "DIFFERS" in output.text]
    if "nbval-ignore-output" in tags:
        assert any("the stored" in output.text for output in printed)


@pytest.mark.parametrize(("paper", "figures", "tables"), [("A", 12, 4), ("B", 13, 1)])
def test_the_gallery_accounts_for_every_figure_and_table(paper, figures, tables):
    items = {re.sub("[ab]$", "", entry.get("item", "")) for entry in load_toml("gallery")[paper]}
    assert items >= {f"Figure {k + 1}" for k in range(figures)}
    assert items >= {f"Table {k + 1}" for k in range(tables)}


def test_the_committed_figures_are_complete_and_tables_name_their_data():
    for name in gallery.notebooks():
        for file in gallery.files_of(name):
            [path] = (NOTEBOOKS.parent / "figures").rglob(file)
            content = path.read_bytes()
            assert file.endswith(".png") or re.search(
                b"simulated|printed in paper|mm assumed", content
            )


CHANGED = {
    "reading": {"unit": "cm"},
    "sigma": 0.5,
    "seed": 1,
    "most_inputs": 5,
    "repeats": 2,
    "training": {"epochs": 20},
    "grid": {"units": [8], "dropout": [0.2], "rate": [0.05]},
    "draws": 2,
    "blocks": 2,
}


@pytest.mark.parametrize("number", range(1, 12))
def test_with_other_parameters_no_sentence_about_the_default_results_survives(tmp_path, number):
    [path] = NOTEBOOKS.glob(f"{number:02}_*.ipynb")
    executed = Run(path, CHANGED).execute(tmp_path)
    prose = " ".join(cell.source for cell in executed.cells if cell.cell_type == "markdown")
    assert not re.search(r"(?i)\b(the|on|every) stand-ins?\b|out of reach", prose)
    assert "DIFFERS" not in str([cell.get("outputs") for cell in executed.cells])
