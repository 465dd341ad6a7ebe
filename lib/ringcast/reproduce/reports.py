"""Run a notebook of `notebooks/reports/` on a command's result, and make a page of it."""

import pickle
from pathlib import Path

from nbconvert import HTMLExporter

from ringcast.reproduce.runner import Run
from ringcast.resources import NOTEBOOKS

REPORTS = NOTEBOOKS / "reports"


def render(result: object, notebook: str, scratch: Path) -> str:
    """The self-contained HTML of `notebook`, run on `result` in the folder `scratch`."""
    (scratch / "result.pickle").write_bytes(pickle.dumps(result))
    executed = Run(REPORTS / f"{notebook}.ipynb", {"saved": "result.pickle"}).execute(scratch)
    exporter = HTMLExporter(
        template_name="basic",
        template_file="report.html.j2",
        extra_template_paths=[str(REPORTS)],
        exclude_input=True,
        exclude_output_prompt=True,
        exclude_input_prompt=True,
        exclude_anchor_links=True,
    )
    page, _ = exporter.from_notebook_node(executed, {"metadata": {"name": notebook}})
    return page
