"""What nbval would let through unseen."""

import re

import nbformat
import pytest

from ringcast.report import gallery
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
