"""The ledger: every quantitative claim of the papers, with a verdict computed from numbers."""

from pathlib import Path

import pandas as pd

from ringcast.audits import claims, sites
from ringcast.audits.rules import as_text
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.resources import DATA, load_toml

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
INCONSISTENT, NEEDS_DATA = "inconsistent", "needs the authors' data"
COLUMNS = ["paper", "where", "claim", "published", "ours", "data", "verdict", "notebook", "rule"]


def of_printed_numbers() -> pd.DataFrame:
    """Claims that the papers' own numbers settle."""
    papers = {("A", "14"): claims.printed_in_a(), ("B", "14"): claims.printed_in_b()}
    return _judged(papers, "printed numbers", INCONSISTENT)


def of_the_methods(audits: Path = DATA / "audit") -> pd.DataFrame:
    """Claims about a method, which simulated data can settle. They rest on the audits' tables."""

    def audit(name: str, *index: str) -> pd.DataFrame:
        return pd.read_csv(audits / f"audit_{name}.csv", index_col=list(index)).sort_index()

    papers = {("A", "12"): claims.method_of_a(audit), ("B", "13"): claims.method_of_b(audit)}
    return _judged(papers, "simulated", NOT_REPRODUCED)


def of_the_site(paper: str, drive: Drive, results: Path) -> pd.DataFrame:
    """Claims about a paper's own site. Only the authors' data gets a verdict.

    Our values come from the tables that `ringcast reproduce` wrote for `drive` in `results`.
    """
    judged, rows = sites.is_authors(paper, drive), []
    writers = {entry.get("file"): entry.get("notebook") for entry in load_toml("gallery")[paper]}
    listed = sites.wuhan() if paper == "A" else sites.hangzhou(drive.inputs)
    for where, claim, rule, name, value in listed:
        path = results / f"{paper}_{name}.csv"
        notebook = writers[path.name]
        table = pd.read_csv(path) if path.exists() else None
        ours = value(table) if table is not None and drive.label in table["data"][0] else None
        if judged and ours is None:
            raise InputError(
                f"Notebook {notebook} has not been run on {drive.name} in this folder."
            )
        verdict = _verdict(rule.holds(ours) if judged else None, NOT_REPRODUCED)
        found = (ours, drive.label, verdict, notebook, rule.text)
        rows.append((paper, where, claim, rule.published, *found))
    return _table(rows)


def _judged(papers: dict[tuple[str, str], claims.Claims], data: str, failure: str) -> pd.DataFrame:
    rows = []
    for (paper, notebook), listed in papers.items():
        for where, claim, ours, rule in listed:
            found = (ours, data, _verdict(rule.holds(ours), failure), notebook, rule.text)
            rows.append((paper, where, claim, rule.published, *found))
    return _table(rows)


def _verdict(holds: bool | None, failure: str) -> str:
    return NEEDS_DATA if holds is None else REPRODUCED if holds else failure


def _table(rows: list[tuple]) -> pd.DataFrame:
    table = pd.DataFrame([map(as_text, row) for row in rows], columns=COLUMNS)
    parts = table["claim"].str.partition("; ")
    return table.assign(claim=parts[0], measure=parts[2])
