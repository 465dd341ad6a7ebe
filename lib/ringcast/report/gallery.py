"""The README that maps each of the papers' figures and tables to its file and notebook."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ringcast.datasets import published
from ringcast.io.output import escape_markdown
from ringcast.resources import NOTEBOOKS, load_toml

TITLE = "# Figures and tables written by ringcast"
HINDCAST = (
    "Scores follow the **hindcast protocol**, our reading of the paper. Under it the test rings'"
    " own readings reach the models, so they do not say how well a model would forecast."
)
RANDOM_SPLIT = (
    "Scores come from a **random split**, as in the paper. Neighbouring markers resemble each"
    " other, so they do not say how well a model would forecast further along the drive."
)
SECTIONS = {
    "A": ("Paper A", HINDCAST),
    "B": ("Paper B", RANDOM_SPLIT),
    "claims": ("The papers' claims", "The notebook shows them as a table to read."),
    "audit": ("What the scores are worth", "Data: **simulated**, so that the truth is known."),
    "field": ("Measured data", "Scores only, on two sites that others published."),
}
_CATALOGUE = load_toml("gallery")


def notebooks() -> dict[str, str]:
    """Each notebook's name, with the kind of file that it runs on."""
    return _CATALOGUE["notebooks"]


def files_of(notebook: str) -> list[str]:
    """The files that a notebook may write."""
    entries = [entry for section in SECTIONS for entry in _CATALOGUE[section]]
    return [entry["file"] for entry in entries if entry.get("notebook") == notebook[:2]]


def caption(stem: str) -> str:
    """What the file of that name shows, after its number in the paper if it has one.

    >>> caption("A_fig03_smoothing")
    'Figure 3: Gaussian smoothing'
    """
    entries = [entry for section in SECTIONS for entry in _CATALOGUE[section] if "item" in entry]
    known = {Path(e.get("file", "?")).stem: f"{e['item']}: {e['shows']}" for e in entries}
    return known.get(stem, "")


def render(folder: Path, executed: Path, record: Mapping[str, Any]) -> str:
    """The gallery of `folder`, as Markdown. `record` says how each notebook was run."""
    lines = [TITLE]
    for section, (title, about) in SECTIONS.items():
        numbers = {entry.get("notebook") for entry in _CATALOGUE[section]}
        if ran := [run for name, run in record.items() if name[:2] in numbers]:
            lines += ["", f"## {title}", ""]
            if paper := getattr(published, section, None):
                origins = "; ".join(dict.fromkeys(each for run in ran for each in _origins(run)))
                lines += [f"*{paper['title']}*, doi:{paper['doi']}", "", f"Data: {origins}.", ""]
            lines += [about, "", *_section(_CATALOGUE[section], folder, executed, record)]
    return "\n".join(lines) + "\n"


def _section(
    entries: list[dict], folder: Path, executed: Path, record: Mapping[str, Any]
) -> list[str]:
    names = {name[:2]: name for name in notebooks()}
    rows, pictures = ["| In the paper | Shows | File | Notebook |", "|---|---|---|---|"], []
    for entry in entries:
        item, shows = entry.get("item", ""), entry["shows"]
        if "file" not in entry:
            rows.append(f"| {item} | {shows} | Not drawn. {entry['reason']} | |")
            continue
        file, name = entry["file"], names[entry["notebook"]]
        note = escape_markdown(record.get(name, {}).get("left_out", {}).get(Path(file).stem, ""))
        exists = name in record and (folder / file).exists()
        note = f"<br>Left out: {note}" if exists and note else note
        if exists or item:
            missing = "Not drawn." if name in record else "Not run."
            where = f"{f'[{file}]({file})' if exists else missing} {note}".strip()
            rows.append(
                f"| {item or '(ours)'} | {shows} | {where} | {_link(name, folder, executed)} |"
            )
        if exists and file.endswith(".png"):
            pictures += ["", f"### {item}{': ' * bool(item)}{shows}", "", f"![{shows}]({file})"]
    return [*rows, *pictures]


def _link(notebook: str, folder: Path, executed: Path) -> str:
    """To the notebook as it ran. The checkout's own galleries link to the stored ones."""
    own = executed.resolve() == NOTEBOOKS.parent / "build/notebooks"
    path = (NOTEBOOKS if own else executed) / f"{notebook}.ipynb"
    link = Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return f"[{notebook}]({quote(link)})" if path.exists() else notebook


def _origins(run: Mapping[str, Any]) -> list[str]:
    files = [escape_markdown(name) for name in run["sha256"]]
    return files or [
        "**simulated stand-ins**, which test the method and say nothing of the paper's site"
    ]
