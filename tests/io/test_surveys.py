import openpyxl
import pytest
from saving import save

from ringcast import InputError, read

DAYS = [f"2024-05-{day:02}" for day in range(1, 9)]
SERIES = {
    5: [-2, -8, -11.5, -12.1, -11.9, -12.2, -11.8, -12.0],
    10: [0, -3, -9, -14.6, -15.2, -15.1, -15.4, None],
    15: [0, 0, -0.2, -1, -2.5, -4.4, -6.8, -9.0],  # still moving
    20: [0, 0.1, -0.1, 0, 0.2, 0, -0.1, -0.2],  # not yet reached
}
LONG = [
    [f"DB{r}", r, day, s]
    for r, series in SERIES.items()
    for day, s in zip(DAYS, series, strict=True)
]
FORMS = {
    "per marker": [["环号", "地表沉降"], [10, -15.4], [5, -12.0]],
    "per marker and date": [["Marker", "Ring", "Date", "Settlement"], *LONG[::-1]],
    "with no marker names": [["Ring", "Date", "Settlement"], *(row[1:] for row in LONG)],
    "markers by dates": [
        ["Marker", "Ring", *DAYS],
        *([f"DB{r}", r, *s] for r, s in SERIES.items()),
    ],
    "under a group": [
        ["Ring", "Settlement (mm)"],
        ["", *DAYS],
        *([r, *s] for r, s in SERIES.items()),
    ],
    "position given once": [
        ["Marker", "Ring", "Date", "Settlement"],
        *(
            [m, r if d == DAYS[0] else None, d, s]
            for m, r, d, s in sorted(LONG, key=lambda row: row[2])
        ),
    ],
    "by chainage": [
        ["里程", *DAYS],
        *([f"K2+{100 + 1.5 * r + 0.4}", *s] for r, s in SERIES.items()),
    ],
}


@pytest.fixture
def log(tmp_path):
    rows = [[ring, 2100 + 1.5 * ring, 9000 + ring**2] for ring in range(1, 21) if ring != 10]
    return save(tmp_path / "log.csv", [["Ring", "Chainage", "Thrust"], *rows])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("form", FORMS)
def test_settled_markers_give_their_latest_reading(log, tmp_path, form, suffix):
    drive = read(log, readings=save(tmp_path / f"survey{suffix}", FORMS[form]))
    second = 11 if form == "by chainage" else 10  # the nearest ring that is logged
    assert drive.settlement.dropna().to_dict() == {5: -12.0, second: -15.4}
    assert form == "per marker" or "still moving" in " ".join(drive.notes)
    assert form == "per marker" or drive.moving.to_dict() == {15: -9.0, 20: -0.2}
    assert second == 11 or drive.inputs["Thrust"][10] == 9081


def test_markers_lost_early_or_with_a_high_rate_are_left_out(log, tmp_path):
    lost = [["Ring", *DAYS], [3, 0, 0.1, 0], [5, *SERIES[5]], [8, *SERIES[5]]]
    daily = [
        ["环号", "累计沉降量(mm)", "变化速率(mm/d)"],
        [3, -6, -1.4],
        [5, -12, 0.1],
        [8, -12, -0.2],
    ]
    for rows in (lost, daily):
        drive = read(log, readings=save(tmp_path / "survey.csv", rows))
        assert drive.settlement.dropna().to_dict() == {5: -12, 8: -12}


def test_a_position_merged_over_a_cross_section_serves_each_marker(log, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Ring", "Point", "Settlement"], [5, "a", -3], [None, "b", -9], [7, "c", -4]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "s.xlsx")
    assert read(log, readings=tmp_path / "s.xlsx").settlement.dropna().to_dict() == {5: -9, 7: -4}


def test_moving_markers_can_be_kept(log, tmp_path):
    survey = save(tmp_path / "survey.csv", FORMS["markers by dates"])
    assert read(log, readings=survey, keep_moving=True, unit="cm").settlement[15] == -90


@pytest.mark.parametrize("form", ["per marker and date", "markers by dates"])
def test_a_survey_can_be_read_without_a_log(tmp_path, form):
    drive = read(save(tmp_path / "survey.csv", FORMS[form]))
    assert drive.settlement.dropna().to_dict() == {5: -12.0, 10: -15.4}


def test_the_marker_that_moved_most_stands_for_its_section(log, tmp_path):
    rows = [["Point", "Ring", "Settlement"], ["a", 5, -3], ["b", 5, -9], ["c", 5, 1], ["d", 7, -4]]
    assert read(log, readings=save(tmp_path / "s.csv", rows)).settlement.dropna().to_dict() == {
        5: -9,
        7: -4,
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["Ring", "Settlement"], [505, -3], [510, -4]], "None of its positions"),
        ([["Marker", "Settlement"], ["a", -3], ["b", -4]], "no ring column"),
        ([["Ring", "Settlement"], [5, -3], [5, -4]], "Rows 2 and 3 give ring 5 different"),
        ([*FORMS["per marker and date"], ["DB5", 5, DAYS[0], -13]], "different readings"),
    ],
)
def test_surveys_that_cannot_be_joined(log, tmp_path, rows, cause):
    with pytest.raises(InputError, match=f"survey.csv: .*{cause}"):
        read(log, readings=save(tmp_path / "survey.csv", rows))
