from dataclasses import replace

import pandas as pd
import pytest

from ringcast import InputError
from ringcast.audits import ledger, results_a, stand_ins, tables
from ringcast.datasets import published


def measured(paper, section=0):
    drive = paper.draw(paper.shipped()).drive(section)
    return replace(drive, simulated=False, name="theirs.csv")


def verdict(table, start):
    return table["verdict"][table["claim"].str.startswith(start)].item()


def test_verdicts_on_arithmetic_follow_the_printed_numbers(monkeypatch):
    assert verdict(ledger.of_arithmetic(), "The second section's") == "reproduced"
    monkeypatch.setitem(published.B, "new_section_test_markers", 17)
    assert verdict(ledger.of_arithmetic(), "The second section's") == "inconsistent"


def test_verdicts_on_methods_follow_the_experiments(monkeypatch):
    assert verdict(ledger.of_methods(), "BNGR filters") == "reproduced"
    read = tables.read
    monkeypatch.setattr(tables, "read", lambda name: read(name).assign(only_planted=False))
    assert verdict(ledger.of_methods(), "BNGR filters") == "not reproduced"


def test_stand_ins_place_most_site_claims_and_settle_none():
    claims = pd.concat(map(ledger.of_site, "AB"))
    placed = claims["among_stand_ins"].notna()
    assert placed.mean() >= 0.8
    assert (claims["note"][~placed] != "").all()
    assert set(claims["verdict"]) == {ledger.NEEDS_DATA}


def test_the_authors_markers_are_judged_by_their_own_results():
    judged = ledger.of_authors("B", measured(stand_ins.B))
    assert judged["verdict"][["model_1", "v1", "new_end_r2"]].tolist() == [
        "reproduced",
        "not reproduced",
        ledger.NEEDS_DATA,  # no second section was given
    ]
    assert set(judged["data"]) == {"from theirs.csv"}


def test_the_authors_rings_are_judged_by_their_own_results(monkeypatch):
    quick = {"lstm": {"units": 4}, "xgboost": {"n_estimators": 5}}
    monkeypatch.setattr(results_a, "_winners", lambda drive, seed: quick)
    judged = ledger.of_authors("A", measured(stand_ins.A))
    assert judged["verdict"][["three_components", "cut_lstm"]].tolist() == [
        "reproduced",
        "not reproduced",
    ]


@pytest.mark.parametrize("paper", [stand_ins.A, stand_ins.B], ids="AB")
def test_a_file_that_cannot_be_the_authors_is_refused(paper):
    for drive, why in (
        (paper.draw(1).drive(), "labelled as simulated"),
        (measured(paper).take(slice(25)), "theirs.csv does not"),
    ):
        with pytest.raises(InputError, match=why):
            ledger.of_authors(paper.paper, drive)
