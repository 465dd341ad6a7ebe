"""Write a command's tables, and the one self-contained page that explains them."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ringcast.drive import Drive
from ringcast.output import protect, write_csv
from ringcast.resources import NOTEBOOKS

PAGE = "report.html"
SIGN = '<meta name="generator" content="ringcast">'


def write(
    result: object,
    drive: Drive,
    tables: Mapping[str, pd.DataFrame],
    folder: Path,
    notebook: str | None,
) -> None:
    """Write each table as a CSV file, and a `notebook` of `notebooks/reports/` as a page.

    Nothing reaches `folder` until all of it is ready.
    """
    names = [f"{name}.csv" for name in tables] + [PAGE] * bool(notebook)
    protect(drive.source.get("paths", ()), [folder / name for name in names])
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        for name, table in tables.items():
            write_csv(table, Path(draft, f"{name}.csv"), digits=10, caveat=drive.caveat)
        if notebook:
            Path(draft, PAGE).write_text(_page(result, notebook, Path(draft)), encoding="utf-8")
        for name in names:
            Path(draft, name).replace(folder / name)
    # An earlier page would describe tables that are no longer there.
    if not notebook and (old := folder / PAGE).exists():
        text = old.read_text(encoding="utf-8", errors="replace")
        if SIGN in text and any(f"{name}.csv" in text for name in tables):
            old.unlink()


def _page(result: object, notebook: str, folder: Path) -> str:
    from nbconvert import HTMLExporter

    from ringcast.runner import Run

    (folder / "result.pickle").write_bytes(pickle.dumps(result))
    run = Run(NOTEBOOKS / f"reports/{notebook}.ipynb", {"saved": "result.pickle"})
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_output_prompt=True,
        exclude_input_prompt=True,
        exclude_anchor_links=True,
    )
    body, _ = exporter.from_notebook_node(run.execute(folder))
    style = (NOTEBOOKS / "reports/report.css").read_text(encoding="utf-8")
    head = f'<meta charset="utf-8">{SIGN}<meta name="viewport" content="width=device-width">'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<title>ringcast {notebook}</title>'
        f"<style>{style}</style></head><body>{body}</body></html>\n"
    )
