import numpy as np
import pytest

from ringcast.audits import facts, stand_ins
from ringcast.datasets.draw import CUTTER_HEAD, SURFACE
from ringcast.paper_a import hindcast

PAPERS = pytest.mark.parametrize("paper", [stand_ins.A, stand_ins.B], ids="AB")


def failing(paper, **changes):
    log = paper.draw(paper.shipped()).sections[0]
    changed = {**log, **{name: change(log) for name, change in changes.items()}}
    return [fact.said for fact in paper.facts if not fact.holds(changed)]


@PAPERS
def test_at_least_200_drives_are_accepted_and_the_shipped_one_passes_every_fact(paper):
    assert len(paper.accepted()) >= 200
    assert failing(paper) == []


@PAPERS
def test_no_seed_before_the_second_accepted_one_was_passed_over(paper):
    first_two = paper.accepted().index[:2].tolist()
    assert paper.accept(range(first_two[-1] + 1))["seed"].tolist() == first_two


@pytest.mark.parametrize(
    ("paper", "column", "change", "fact"),
    [
        (stand_ins.A, SURFACE, lambda log: -log[SURFACE], "Both series fall"),
        (stand_ins.A, SURFACE, lambda log: 2 * log[SURFACE], "test target varies"),
        (stand_ins.A, CUTTER_HEAD, lambda log: 0.1 * log[CUTTER_HEAD], "modes are larger"),
        (stand_ins.A, "torque (kN m)", lambda log: log["thrust (kN)"], "are moderate"),
        (stand_ins.A, "cohesion (kPa)", lambda log: -log["cohesion (kPa)"], "go against"),
        (stand_ins.B, SURFACE, lambda log: log[SURFACE] / 3, "varies by 11.8"),
        (stand_ins.B, "x3 pitching angle (deg)", lambda log: np.arange(126.0) ** 3, "Pitch is"),
    ],
)
def test_a_drive_that_contradicts_a_fact_fails_it(paper, column, change, fact):
    assert any(fact in said for said in failing(paper, **{column: change}))


def test_the_variance_in_the_facts_is_that_of_the_features_that_the_models_get():
    draw = stand_ins.A.draw(stand_ins.A.shipped())
    share = hindcast.prepare(draw.drive()).reducer["pca"].explained_variance_ratio_.sum()
    table = facts.table(facts.OF_A, draw.sections[0]).set_index("paper")
    assert table["value"]["Three components hold about 75%"] == pytest.approx(share)
