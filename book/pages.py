"""The book's generated pages, as Markdown: from the ledger, the gallery and the docstrings."""

import inspect
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

import ringcast
from ringcast.datasets import published
from ringcast.io.output import escape_markdown
from ringcast.resources import load_toml

ROOT = Path(__file__).parents[1]
CLAIMS = pd.read_csv(ROOT / "figures/claims.csv", dtype=str, keep_default_na=False)
GALLERY = load_toml("gallery")
FUNCTIONS = tomllib.loads((ROOT / "book/functions.toml").read_text(encoding="utf-8"))
NOTEBOOKS = {path.name[:2]: path.name for path in ROOT.glob("notebooks/*.ipynb")}
KINDS = {
    "arithmetic": "The printed numbers",
    "method": "The method",
    "site": "The paper's own site",
}
RESULTS = [
    "forecasting.forecast.Forecast",
    "forecasting.backtest.Backtest",
    "selection.result.Selection",
    "monitoring.monitor.Monitoring",
]
MODELS = [
    *["bngr.search", "bngr.inclusion", "bngr.BNGR", "bngr.GRNN", "paper_a.estimator.Model"],
    *["paper_a.gcn.GCN", "paper_a.lstm.LSTM", "paper_a.boosting.XGBoost", "paper_a.search.Search"],
]


def paper_against_ours() -> str:
    """The opening page: the ledger's counts, its forest plot, and the claims that need a word."""
    verdicts = CLAIMS.groupby(["paper", "kind"])["verdict"].agg(_tally)
    counts = verdicts.rename(index=KINDS).rename_axis(["paper", "claims about"])
    counts = counts.reset_index(name="verdicts")
    methods = CLAIMS[CLAIMS["kind"] == "method"]
    slips = CLAIMS[CLAIMS["verdict"] == "inconsistent"]
    return _page(
        "# Paper against ours",
        "ringcast is a companion to two papers on the settlement that a tunnelling shield causes.",
        "\n".join(f"- **Paper {paper}:** {_citation(paper)}" for paper in "AB"),
        f"The [ledger](ledger.md) judges {len(CLAIMS)} of their claims. We have neither paper's"
        " data: our values come from simulated drives and from our reading of the text, and say"
        " nothing of what the authors ran. To work on your own drive, [start here](README.md).",
        _table(counts),
        "## Results for the papers' sites",
        "Only the authors' data can confirm these. Each is set among the results of the same method"
        " on simulated drives that fit what the paper prints about its data;"
        f" {_notebook('14', 'notebook 14')} explains how.",
        "![Each published result among those of the stand-ins](figures/claims_forest.png)",
        "## Claims about the methods",
        _claims(methods, ["paper", "claim", "measure", "ours", "verdict"]),
        "## Where a paper's own numbers disagree",
        _claims(slips, ["paper", "where", "claim", "published", "ours"]),
    )


def ledger() -> str:
    """Every claim, by paper and kind."""
    parts = [
        "# The ledger",
        f"{_notebook('14', 'Notebook 14')} computes these verdicts, and says what each one means."
        " [`claims.csv`](figures/claims.csv) has every column.",
    ]
    for paper, claims in CLAIMS.groupby("paper"):
        parts.append(f"## Paper {paper}")
        for kind, title in KINDS.items():
            columns = ["where", "claim", "published", "ours", "verdict"]
            if kind == "site":
                columns += ["percentile", "among_stand_ins"]
            rows = claims[claims["kind"] == kind]
            data = "; ".join(rows["data"].unique())
            parts += [f"### {title}", f"Data: {data}.", _claims(rows, columns)]
    return _page(*parts)


def items() -> str:
    """From each equation, figure and table of the papers to its notebook and function."""
    parts = ["# Equations, figures and tables", "Each function links to its source."]
    for paper in "AB":
        rows = []
        for entry in _items(paper):
            row = {"item": entry["item"], "shows": entry["shows"], "notebook": "", "function": ""}
            if "reason" in entry:
                row["shows"] += f". Not drawn. {entry['reason']}"
            else:
                short = ".".join(entry["function"].split(".")[-2:])
                row["notebook"] = _notebook(entry["notebook"])
                row["function"] = f"[`{short}`](#ringcast.{entry['function']})"
            rows.append(row)
        parts += [f"## Paper {paper}", _table(pd.DataFrame(rows))]
    return _page(*parts)


def api() -> str:
    """The public names, then every function that the index points to."""
    indexed = {entry["function"] for p in "AB" for entry in _items(p) if "function" in entry}
    plots = {name for name in indexed if name.startswith("report.")}
    sections = {
        "Your own drive": [*ringcast.__all__, *RESULTS],
        "The papers' models": MODELS,
        "The papers' steps": sorted(indexed - plots - set(MODELS)),
        "The papers' figures": sorted(plots),
        "Scores": ["metrics"],
    }
    parts = ["# API reference"]
    for title, names in sections.items():
        parts += [f"## {title}", *map(_autodoc, names)]
    return _page(*parts)


def contents() -> str:
    """The sidebar. The manual's pages come in the order of the README's table."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    manual = re.findall(r"^\| \[.*?\]\((docs/[\w-]+)\.md\)", readme, re.M)
    galleries = {"Gallery": "figures", "Audits' gallery": "figures/audit"}
    galleries |= {"Field gallery": "figures/field", "Data files": "data"}
    chapters = {
        "Start": ["self", "Overview <README>", "ledger", "items"],
        "Notebooks": [f"notebooks/{name}" for name in sorted(NOTEBOOKS.values())],
        "Manual": manual,
        "Reference": [
            "api",
            *(f"{title} <{folder}/README>" for title, folder in galleries.items()),
            "CHANGELOG",
        ],
    }
    return _page(
        *(
            "\n".join(["\n```{toctree}", ":hidden:", f":caption: {title}", "", *entries, "```"])
            for title, entries in chapters.items()
        )
    )


def _items(paper: str) -> Iterator[dict[str, str]]:
    yield from FUNCTIONS[paper]["equations"]
    for entry in GALLERY[paper]:
        if "reason" in entry:
            yield entry
        elif "item" in entry:
            yield entry | {"function": FUNCTIONS[paper][entry["item"]]}


def _autodoc(name: str) -> str:
    found = resolve_name(f"ringcast.{name}")
    if inspect.ismodule(found):
        directive = f"automodule:: ringcast.{name}\n   :members:"
    elif inspect.isclass(found):
        directive = f"autoclass:: ringcast.{name}\n   :members:"
        directive += "\n   :exclude-members: set_fit_request, set_score_request"
    else:
        directive = f"autofunction:: ringcast.{name}"
    return f"```{{eval-rst}}\n.. {directive}\n```"


def _claims(claims: pd.DataFrame, columns: list[str]) -> str:
    shown = claims[columns].map(escape_markdown)
    measured = claims["measure"] != ""
    shown.loc[measured, "claim"] += " (" + claims["measure"][measured].map(escape_markdown) + ")"
    if "percentile" in shown:
        shown["percentile"] = [f"{float(p):.0f}" if p else "" for p in claims["percentile"]]
    shown["notebook"] = claims["notebook"].map(_notebook)
    return _table(shown.rename(columns={"among_stand_ins": "among stand-ins"}))


def _tally(verdicts: pd.Series) -> str:
    return "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.value_counts().items())


def _citation(paper: str) -> str:
    facts = getattr(published, paper)
    return f"[{facts['title']}](https://doi.org/{facts['doi']})"


def _notebook(number: str, text: str = "") -> str:
    return f"[{text or number}](notebooks/{NOTEBOOKS[number]})"


def _table(table: pd.DataFrame) -> str:
    return table.rename(columns=str.capitalize).to_markdown(index=False, disable_numparse=True)


def _page(*parts: str) -> str:
    return "\n\n".join(parts) + "\n"
