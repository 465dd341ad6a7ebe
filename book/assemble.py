"""Gather the book's pages in one folder for Sphinx: `python book/assemble.py FOLDER`.

Written pages keep their place in the tree, so that their links hold in the book too.
"""

import shutil
import sys
from pathlib import Path

import nbformat
import pages

ROOT = Path(__file__).parents[1]


def main(source: Path) -> None:
    for folder in ("docs", "figures", "data"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("README.md", "CHANGELOG.md", "CITATION.cff"):
        shutil.copy(ROOT / file, source)
    (source / "notebooks").mkdir()
    for path in ROOT.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if not folded(cell)]
        nbformat.write(notebook, source / "notebooks" / path.name)
    generated = {
        "index": pages.paper_against_ours() + pages.contents(),
        "ledger": pages.ledger(),
        "items": pages.items(),
        "api": pages.api(),
    }
    for name, text in generated.items():
        (source / f"{name}.md").write_text(text, encoding="utf-8")


def folded(cell: nbformat.NotebookNode) -> bool:
    """Whether JupyterLab hides the cell, as it does those that only check numbers for nbval."""
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
