"""The ledger: every quantitative claim of the papers, with a verdict computed from numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ringcast.audits import arithmetic, placing, sites, stand_ins, tables
from ringcast.audits.arithmetic import Claim
from ringcast.audits.rules import as_text
from ringcast.drive import Drive
from ringcast.site import SIMULATED

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
INCONSISTENT, NEEDS_DATA = "inconsistent", "needs the authors' data"
COLUMNS = [
    *["paper", "where", "claim", "published", "ours", "data", "verdict", "notebook", "rule"],
    *["measure", "kind", "percentile", "among_stand_ins", "median", "share", "share_low"],
    *["share_high", "share_least", "share_most", "note"],
]
SITES = {"A": (sites.wuhan, stand_ins.A), "B": (sites.hangzhou, stand_ins.B)}


def of_arithmetic() -> pd.DataFrame:
    """Claims that the papers' own numbers settle."""
    papers = {("A", "14"): arithmetic.of_a(), ("B", "14"): arithmetic.of_b()}
    return _judged(papers, "arithmetic", "printed numbers", INCONSISTENT)


def of_methods() -> pd.DataFrame:
    """Claims about a method, judged on the committed experiments."""
    from ringcast.audits import methods  # slow to import

    papers = {("A", "12"): methods.of_a(), ("B", "13"): methods.of_b()}
    return _judged(papers, "method", "simulated", NOT_REPRODUCED)


def results(paper: str) -> pd.DataFrame:
    """The paper's whole method on each of its stand-ins, by seed."""
    return tables.read(f"{paper}_results").set_index("seed")


def of_site(paper: str, authors: Mapping[str, Any] | None = None, label: str = "") -> pd.DataFrame:
    """Claims about a paper's site, each placed among the stand-ins, by its column of the results.

    Only `authors`, the same results on the authors' data, can give a verdict, and `label` names
    that data. Without them our value is the shipped stand-in's.
    """
    claims, drives = SITES[paper]
    found, simulators = results(paper), placing.narrower_simulators(drives.traits())
    ours = authors or found.loc[drives.shipped()].to_dict()
    rows = []
    for claim in claims():
        value, rule = ours.get(claim.column), claim.rule
        holds = rule.holds(value) if authors and value is not None else None
        row = _row(paper, Claim(claim.where, claim.claim, claim.measure, value, rule))
        row |= {"verdict": _verdict(holds, NOT_REPRODUCED), "data": label or SIMULATED}
        row |= {"kind": "site", "notebook": claim.notebook, "note": claim.note}
        if claim.placed:
            row |= placing.place(found[claim.column], rule, simulators)
        rows.append(row | {"column": claim.column, "value": rule.value})
    return pd.DataFrame(rows).set_index("column").reindex(columns=[*COLUMNS, "value"])


def of_authors(
    paper: str, drive: Drive, second: Drive | None = None, seed: int = 0
) -> pd.DataFrame:
    """`of_site`, with verdicts, for a drive that the caller declares to be the authors' own."""
    from ringcast.audits import results_a, results_b  # slow to import

    sites.require_authors(paper, drive)
    if paper == "A":
        return of_site(paper, results_a.of_drive(drive, seed), drive.label)
    return of_site(paper, results_b.of_drive(drive, second, seed), drive.label)


def placed(paper: str, notebook: str) -> pd.DataFrame:
    """The rows of `of_site` that one notebook reproduces and the stand-ins can place."""
    claims = of_site(paper)
    return claims[(claims["notebook"] == notebook) & claims["among_stand_ins"].notna()]


def _judged(
    papers: Mapping[tuple[str, str], Iterable[Claim]], kind: str, data: str, failure: str
) -> pd.DataFrame:
    rows = [
        _row(paper, claim)
        | {"verdict": _verdict(claim.rule.holds(claim.ours), failure), "data": data}
        | {"kind": kind, "notebook": notebook}
        for (paper, notebook), claims in papers.items()
        for claim in claims
    ]
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def _row(paper: str, claim: Claim) -> dict[str, Any]:
    said = {"paper": paper, "where": claim.where, "claim": claim.claim, "measure": claim.measure}
    values = {"published": as_text(claim.rule.published), "ours": as_text(claim.ours)}
    return said | values | {"rule": claim.rule.text}


def _verdict(holds: bool | None, failure: str) -> str:
    return NEEDS_DATA if holds is None else REPRODUCED if holds else failure
