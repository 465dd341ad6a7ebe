"""Show how the stand-ins fit a paper's facts, and where its results lie among theirs."""

import pandas as pd

from ringcast.audits import facts, ledger, stand_ins
from ringcast.audits.rules import as_text
from ringcast.report.page import Page
from ringcast.report.plots import among

SHOWN = ["measure", "published", "ours", "median", "percentile", "share", "among_stand_ins"]
HEADINGS = {
    "ours": "shipped stand-in",
    "median": "median stand-in",
    "percentile": "percentile of the published",
    "share": "share that match",
    "among_stand_ins": "among stand-ins",
}


def show_facts(page: Page, drives: stand_ins.StandIns) -> None:
    """Set each fact that a paper prints about its data beside the shipped stand-in's value."""
    table = facts.table(drives.facts, drives.draw(drives.shipped()).sections[0])
    shown = table.assign(holds=table["holds"].map(as_text)).rename(columns={"value": "stand-in"})
    page.table(shown, f"{drives.paper}_facts")
    page.say(
        f"Of {drives.draws:,} simulated drives, {len(drives.seeds())} pass every test. The shipped"
        f" one passes {table['holds'].sum()} of the {len(table)}."
    )


def show_placed(page: Page, paper: str, claims: pd.DataFrame, name: str) -> None:
    """Draw each claim that has a number on the stand-ins' results, and list all the claims.

    `claims` are rows of `ledger.placed`, and the figure is saved as `name`.
    """
    results, shipped = ledger.results(paper), ledger.SITES[paper][1].shipped()
    numeric = claims.dropna(subset="value")
    page.figure(among.distributions(results, numeric, shipped), name, origin(paper))
    page.table(claims[SHOWN].rename(columns=HEADINGS), origin=origin(paper))


def origin(paper: str) -> str:
    """The label of a result that rests on all of a paper's stand-ins."""
    return f"{len(ledger.results(paper))} simulated stand-ins"
