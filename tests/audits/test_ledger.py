import shutil
from dataclasses import replace

import pandas as pd
import pytest

from ringcast import InputError
from ringcast.audits import ledger
from ringcast.audits.sites import is_authors
from ringcast.datasets import published
from ringcast.datasets.simulator import simulate_markers, simulate_rings
from ringcast.resources import DATA, NOTEBOOKS

FIGURES = NOTEBOOKS.parent / "figures"


def measured(drive):
    return replace(drive, simulated=False, name="theirs.csv")


def verdict(table, start):
    return table["verdict"][table["claim"].str.startswith(start)].item()


def test_verdicts_on_printed_numbers_follow_the_numbers(monkeypatch):
    assert verdict(ledger.of_printed_numbers(), "Inputs, given") == "inconsistent"
    monkeypatch.setitem(published.A, "components", 30)
    assert verdict(ledger.of_printed_numbers(), "Inputs, given") == "reproduced"


def test_verdicts_on_methods_follow_the_audits(tmp_path):
    assert verdict(ledger.of_the_methods(), "BNGR filters") == "reproduced"
    shutil.copytree(DATA / "audit", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "audit_B_recovery.csv"
    pd.read_csv(path).assign(**{"BNGR names exactly them": 0.5}).to_csv(path)
    assert verdict(ledger.of_the_methods(tmp_path), "BNGR filters") == "not reproduced"


def test_the_ledger_reads_the_committed_audits():
    for path in (DATA / "audit").glob("audit_*.csv"):
        assert path.read_bytes() == (FIGURES / "audit" / path.name).read_bytes()


@pytest.mark.parametrize(("paper", "simulate"), [("A", simulate_rings), ("B", simulate_markers)])
def test_only_the_authors_data_settles_a_claim_about_their_site(tmp_path, paper, simulate):
    theirs = measured(simulate(5))
    for other in (simulate(5), measured(simulate()), theirs.take(slice(25))):
        assert not is_authors(paper, other)
        assert set(ledger.of_the_site(paper, other, FIGURES)["verdict"]) == {ledger.NEEDS_DATA}

    with pytest.raises(InputError, match=r"has not been run on theirs\.csv"):
        ledger.of_the_site(paper, theirs, FIGURES)
    for path in FIGURES.glob(f"{paper}_*.csv"):
        pd.read_csv(path).assign(data=theirs.label).to_csv(tmp_path / path.name, index=False)
    judged = ledger.of_the_site(paper, theirs, tmp_path)
    assert {"reproduced", "not reproduced"} <= set(judged["verdict"])
