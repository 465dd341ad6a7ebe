"""The README that maps each of the papers' figures and tables to its file and notebook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ringcast import published
from ringcast.output import escape_markdown
from ringcast.resources import load_toml

TITLE = "# Figures and tables written by ringcast"
HINDCAST = (
    "Scores follow the **hindcast protocol**, our reading of the paper. Under it the test rings'"
    " own readings reach the models, so they do not say how well a model would forecast."
)
RANDOM_SPLIT = (
    "Scores come from a **random split**, as in the paper. Neighbouring markers resemble each"
    " other, so they do not say how well a model would forecast further along the drive."
)
_CATALOGUE = load_toml("gallery")


def notebooks() -> dict[str, str]:
    """Each notebook's name, with the kind of file that it runs on."""
    return _CATALOGUE["notebooks"]


def files_of(notebook: str) -> list[str]:
    """The files that a notebook may write."""
    entries = _CATALOGUE["A"] + _CATALOGUE["B"]
    return [entry["file"] for entry in entries if entry.get("notebook") == notebook[:2]]


def render(folder: Path, record: Mapping[str, Any]) -> str:
    """The gallery of `folder`, as Markdown. `record` says how each notebook was run."""
    lines = [TITLE]
    for letter, paper, caution in (("A", published.A, HINDCAST), ("B", published.B, RANDOM_SPLIT)):
        lines += ["", f"## Paper {letter}", "", f"*{paper['title']}*, doi:{paper['doi']}", ""]
        lines += [*_section(_CATALOGUE[letter], folder, record, caution)]
    return "\n".join(lines) + "\n"


def _section(
    entries: list[dict], folder: Path, record: Mapping[str, Any], caution: str
) -> list[str]:
    names = {name[:2]: name for name in notebooks()}
    ran = [
        record[names[e["notebook"]]] for e in entries if names.get(e.get("notebook", "")) in record
    ]
    if not ran:
        return ["Its notebooks were not run."]
    origins = dict.fromkeys(origin for run in ran for origin in _origins(run))
    rows, pictures = ["| In the paper | Shows | File | Notebook |", "|---|---|---|---|"], []
    for entry in entries:
        item, shows = entry.get("item", ""), entry["shows"]
        if "file" not in entry:
            rows.append(f"| {item} | {shows} | Not drawn. {entry['reason']} | |")
            continue
        file, name = entry["file"], names[entry["notebook"]]
        note = escape_markdown(record.get(name, {}).get("left_out", {}).get(Path(file).stem, ""))
        exists = name in record and (folder / file).exists()
        if exists or item:
            where = (
                f"[{file}]({file})" if exists else "Not drawn." if name in record else "Not run."
            )
            rows.append(
                f"| {item or '(ours)'} | {shows} | {f'{where} {note}'.strip()} | `{name}` |"
            )
        if exists and file.endswith(".png"):
            pictures += ["", f"### {item or 'Ours'}: {shows}", "", f"![{shows}]({file})"]
    return [f"Data: {'; '.join(origins)}.", "", caution, "", *rows, *pictures]


def _origins(run: Mapping[str, Any]) -> list[str]:
    files = [escape_markdown(file["name"]) for file in run["files"].values()]
    return files or [
        "**simulated stand-ins**, which test the method and say nothing of the paper's site"
    ]
