"""Copy the outputs of the last run into notebooks/, where nbval takes them as its reference."""

from pathlib import Path

import nbformat

from ringcast.reproduce.runner import Run

ROOT = Path(__file__).parents[1]


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def store(notebook, target):
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("injected")]
    if sources(notebook) != sources(nbformat.read(target, as_version=4)):
        print(f"Skipped {target.name}: it was edited after it ran.")
        return
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), 1):
        cell.execution_count = count
        # A cell that only checks numbers is for nbval, so readers get it folded away.
        if "page.check(" in cell.source and all(o.output_type == "stream" for o in cell.outputs):
            cell.metadata["jupyter"] = {"outputs_hidden": True, "source_hidden": True}
    nbformat.write(notebook, target)


if __name__ == "__main__":
    for path in sorted((ROOT / "build/notebooks").glob("*.ipynb")):
        store(nbformat.read(path, as_version=4), ROOT / "notebooks" / path.name)
    for path in [*ROOT.glob("notebooks/16_*.ipynb"), *ROOT.glob("notebooks/reports/*.ipynb")]:
        store(Run(path, {}).execute(path.parent), path)
