import pytest
from click.testing import CliRunner

from surveys import tasks
from surveys.commands import surveys
from surveys.results import standing_surveys
from tests.support.imports import Preview, checked, workbook

HEAD = "plot,date,stage,pest,examined,affected,grade1,grade3,grade5,grade7,grade9,count,area_m2\n"
SHEET = HEAD + (
    "A1,2026-03-02,tillering,leaf_blast,40,10,4,3,3,,,,\n"
    "A1,2026-03-02,tillering,leaf_folder,,,,,,,,6,0.2\n"
    "A1,2026-03-02,tillering,leaf_blast,60,2,0,0,0,0,2,,\n"
    "A2,2026-03-02,booting,leaf_folder,,,,,,,,6,0.2\n"
    "A2,2026-03-02,booting,brown_spot,50,20,,,,,,,\n"
)


def results(report):
    return [
        tuple(row[key] for key in ("plot", "pest", "value", "unit", "index", "level"))
        for row in report["surveys"]
    ]


def test_check_pools_the_points_and_grades_by_stage(tmp_path):
    assert results(checked(surveys, tmp_path / "a.csv", SHEET)) == [
        ("A1", "leaf_blast", 12, "percent", pytest.approx(46 / 9), "medium"),
        ("A1", "leaf_folder", 30, "per_m2", None, "light"),
        ("A2", "leaf_folder", 30, "per_m2", None, "medium"),
        ("A2", "brown_spot", 40, "percent", None, None),
    ]


def test_a_plot_is_one_however_its_code_is_spaced(tmp_path):
    sheet = "plot,date,pest,examined,affected\nĐồng 2,2026-03-02,rats,50,1\nđồng\xa02,2026-03-02,rats,50,3"
    assert [row[:3] for row in results(checked(surveys, tmp_path / "a.csv", sheet))] == [
        ("Đồng 2", "rats", 4)
    ]


def test_an_offices_own_workbook_gives_the_same_result(tmp_path):
    headings = ["STT", "Mã thửa", "Ngày điều tra", "Giai đoạn sinh trưởng", "Đối tượng", "Điểm"]
    headings += [
        "Tổng số lá điều tra",
        "Số lá bị bệnh",
        "Tỷ lệ bệnh (%)",
        "Số con",
        "Diện tích điều tra (m²)",
    ]
    rows = [
        ["PHIẾU ĐIỀU TRA SÂU BỆNH"],
        headings,
        [1, "A1", "22/03/2026", "Đẻ nhánh", "Bệnh đạo ôn lá", 1, 40, 10, 25],
        [2, None, None, None, None, 2, 60, 2, 3.3],
        [3, "A2", "22/03/2026", "Làm đòng", "Sâu cuốn lá nhỏ", 1, None, None, None, 6, "0,2"],
    ]
    file = workbook(rows, merged=[f"{column}3:{column}4" for column in "BCDE"])
    assert results(checked(surveys, tmp_path / "a.xlsx", file)) == [
        ("A1", "leaf_blast", 12, "percent", None, "medium"),
        ("A2", "leaf_folder", 30, "per_m2", None, "medium"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A1,2026-03-02,tillering,leaf_blast,10,11", "Row 7: More are affected"),
        ("A1,2026-03-02,tillering,leaf_blast,10,", "Row 7: Give the numbers"),
        ("A1,2026-03-02,tillering,leaf_blast,10,3,1", "Row 7: The grades add up to 1"),
        ("A1,2026-03-02,tillering,leaf_blast,10,few", "Row 7: “few” is not a number"),
        ("A1,2026-03-02,booting,leaf_blast,10,1", "Row 7: The points of one survey have different"),
        ("A1,2026-03-02,green,leaf_blast,10,1", "Row 7: “green” is not a crop stage"),
        ("A1,2026-03-02,tillering,dragons,10,1", "Which problem is “dragons”"),
    ],
)
def test_a_bad_row_is_named_and_its_survey_is_not_pooled_without_it(tmp_path, row, cause):
    report = checked(surveys, tmp_path / "a.csv", SHEET + row)
    assert [problem for problem in report["problems"] if cause in problem] == report["problems"] != []
    assert "leaf_blast" not in [row["pest"] for row in report["surveys"]]


def test_a_sheet_is_imported_once_replaced_when_corrected_and_undone_with_its_tasks(coop, manager, plot):
    def values():
        return list(standing_surveys().values_list("value", flat=True))

    sheet = f"plot,date,pest,examined,affected\na1,{coop.today()},blast,100,"
    tasks.ask(plot, reason="asked")
    first = Preview(manager, "surveys", f"{sheet}7").save()
    assert (values(), [task.reason for task in tasks.open_tasks()]) == ([7], ["recount"])
    assert Preview(manager, "surveys", f"{sheet}7").lines[0][-1] == "Unchanged"
    second = Preview(manager, "surveys", f"{sheet}1").save()
    assert (values(), tasks.open_tasks().count()) == ([1], 0)
    second.undo()
    assert (values(), [task.reason for task in tasks.open_tasks()]) == ([7], ["recount"])
    first.undo()
    assert (values(), [task.reason for task in tasks.open_tasks()]) == ([], ["asked"])


def test_a_sheet_with_an_unknown_plot_saves_nothing(coop, manager, plot):
    assert "There is no plot “A2”" in Preview(manager, "surveys", SHEET).save().text
    assert not standing_surveys().exists()


def test_check_refuses_a_day_in_the_future_as_the_import_does(tmp_path):
    report = checked(surveys, tmp_path / "a.csv", SHEET + "A1,2096-03-02,tillering,rats,10,1")
    assert report["problems"] == ["Row 7: A survey cannot be in the future."]


def test_json_is_utf8_where_the_locale_has_no_vietnamese(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(SHEET.replace("A1", "Đồng 1").encode())
    result = CliRunner(charset="cp1252").invoke(surveys, ["check", str(path), "--json"])
    assert '"plot": "Đồng 1"'.encode() in result.stdout_bytes
