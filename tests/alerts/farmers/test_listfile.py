import io
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pyogrio.raw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.commands import farmers
from tests.support.imports import as_csv, checked, workbook

CLEAN = """name,phone,plots,language,consent
Nguyễn Thị Lan,0912345678,"A1,A2",vi,yes
Trần Minh,0387654321,B1,en,no
"""
EXPECTED = [
    {
        "name": "Nguyễn Thị Lan",
        "phone": "+84912345678",
        "plots": ["A1", "A2"],
        "email": "",
        "language": "vi",
        "consent": True,
    },
    {
        "name": "Trần Minh",
        "phone": "+84387654321",
        "plots": ["B1"],
        "email": "",
        "language": "en",
        "consent": False,
    },
]


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """These tests have no database, and neither has the command."""
    folder = tmp_path_factory.mktemp("farmers")

    def run(content, name="farmers.csv", *options):
        report = checked(farmers, folder / name, content, *options)
        report["hamlets"] = [farmer.pop("hamlet") for farmer in report["farmers"]]
        return report

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("Lan", "Lan\0"),
        "DANH SÁCH XÃ VIÊN, VỤ XUÂN;;;\n\nSTT;HỌ VÀ TÊN;Số điện thoại;Mã thửa;Ngôn ngữ;Đồng ý\n"
        "1; Nguyễn  Thị Lan ;091 234 5678;A1, A2;Tiếng Việt;Có\n;;;;;\n\n"
        "2;Trần Minh;387.654.321;B1;Tiếng Anh;Không\n",
        "HTX Đồng Tâm, thôn Đông, xã An\nVụ xuân, 2026\n\n"
        "Họ và tên thành viên;Điện thoại liên hệ;Thửa số;Tiếng;Đồng ý nhận cảnh báo\n"
        "(1);(2);(3);(4);(5)\nNguyễn Thị Lan;0912345678 / 0988000111;A1 và A2;vi;có\n"
        "Thôn Đoài\nTrần Minh;024 3826 1234 - 0168 765 4321 (con);B1;en;chưa\n"
        "Tổng cộng;2 hộ\n;Người lập biểu\n",
        "TT,Họ tên,SĐT,Tờ/thửa,Lang,Consent (yes/no)\nI,Thôn Đông\n1,Nguyễn Thị Lan,0912345678,A1+A2,vi,yes\n"
        "2,Trần Minh,0387654321,B1,en,no\n,,An Lúa ngày 16 tháng 3 năm 2026\n",
        "Họ đệm\tTên\tSĐT (di động)\tThửa\tLanguage\tCONSENT\nNguyễn Thị\tLan\t84912345678\tA1\tVI\tx\n"
        "Nguyễn Thị\tLan\t'0912345678\tA2\t\t\nTrần\tMinh\t387654321.0\tB1\tEnglish\tFALSE\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(check, content):
    report = check(content)
    assert (report["farmers"], report["problems"]) == (EXPECTED, [])


def test_a_workbook_is_read_from_every_sheet_with_its_lost_zeros(check):
    headings = ["Họ tên", "Điện thoại", "Thửa", "Ngôn ngữ", "Đồng ý"]
    first = [["Thôn Đông"], [], headings, ["Nguyễn Thị Lan", 912345678, "A1\nA2", "vi", True]]
    second = [headings, ["Trần Minh", 387654321.0, "B1", "en", False], ["Hoa", 12]]
    report = check(workbook(first, second), "farmers.xlsx")
    assert report["farmers"] == EXPECTED
    assert report["problems"] == [
        "Sheet “Sheet2”, row 3: “12” is not a phone number. Give one number, with all its digits."
    ]


def test_the_region_decides_what_a_local_number_means(check):
    report = check("name,phone\nAna,0917 123 4567\n", "a.csv", "--region", "ph")
    assert report["farmers"][0]["phone"] == "+639171234567"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",0912345670,A1", "name is missing"),
        ("Hoa,,A1", "neither a phone number nor an email"),
        ("Hoa,091234567,A1", "not a phone number"),
        ("Hoa,091234567 / 098765432,A1", "not a phone number"),
        ("Hoa,9.12E+08,A1", "rounded"),
        ("Hoa,024 3826 1234,A1", "not a mobile number"),
        ("Hoa,0912345670,A1,fr", "no language"),
        ("Hoa,0912345670,A1,vi,maybe", "whether they agreed"),
        ("Hoa,0912345670,A1,A2,vi,yes", "more cells than headings"),
    ],
)
def test_a_bad_row_is_named_with_its_cause_and_spoils_no_other(check, row, cause):
    report = check(CLEAN + row)
    (problem,) = report["problems"]
    assert problem.startswith("Row 4: ")
    assert cause in problem
    assert report["farmers"] == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Lan,0912345678\n", "headings are missing"),
        ("name,phone\n", "no rows"),
        ("name,phone,mobile\nLan,0912345678,0987654321\n", "could mean the same"),
        pytest.param("name,phone\n" + "Lan,0912345678\n" * 20_001, "more than 20000 rows", id="too long"),
        (b"name,phone\nL\xe2m,0912345678\n", "UTF-8"),
    ],
)
def test_an_unreadable_file_says_why(check, content, cause):
    report = check(content)
    assert report["farmers"] == []
    assert cause in report["problems"][0]


def test_no_wins_when_one_farmers_rows_disagree_on_consent(check):
    report = check("name,phone,consent\nLan,0912345678,no\nLAN,0912345678,yes\n")
    assert [farmer["consent"] for farmer in report["farmers"]] == [False]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters='"'), max_size=30), min_size=4, max_size=4
    )
)
def test_any_row_is_a_farmer_a_problem_or_listed_as_not_read(check, cells):
    content = 'name,phone,email,consent,plots\n"' + '","'.join(cells) + '",A1\n'
    report = check(content)
    assert len(report["farmers"]) + len(report["problems"]) + len(report["notes"]) >= 1


def test_a_land_lists_column_of_areas_is_not_taken_for_phones(check):
    report = check("Họ tên;DT (m2);SĐT\nLan;360;0912345678\n")
    assert [farmer["phone"] for farmer in report["farmers"]] == ["+84912345678"]
    assert report["ignored_columns"] == ["DT (m2)"]
    assert check("Ho ten;DT\nLan;0912345678\n")["problems"] == []


def test_a_mark_for_consent_is_understood_or_named_but_never_passed_over(check):
    rows = "".join(f"Lan {number};0912345678;{mark}\n" for number, mark in enumerate("✅✗-?"))
    report = check("name;phone;consent\n" + rows)
    assert [farmer["consent"] for farmer in report["farmers"]] == [True, False, None]
    assert report["problems"][0].startswith("Row 5: “?”")


def test_an_email_address_too_long_to_store_is_a_bad_row(check):
    (problem,) = check(f"name,email\nLan,{'a' * 250}@example.org\n")["problems"]
    assert "is not an email address" in problem


HEADINGS = ["STT", "Họ và tên", "Số điện thoại", "Mã thửa"]
LAN, MINH = ("Nguyễn Thị Lan", "+84912345678", ["A1", "A2"]), ("Trần Minh", "+84387654321", ["B1"])


def people(report):
    return [(farmer["name"], farmer["phone"], farmer["plots"]) for farmer in report["farmers"]]


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        (
            [
                ["DANH SÁCH XÃ VIÊN"],
                ["STT", "Họ và tên", None, "Số điện thoại", "Mã thửa"],
                [1, "Nguyễn Thị", "Lan", "0912345678", "A1, A2"],
                [2, "Trần", "Minh", "0387654321", "B1"],
            ],
            ["A1:E1", "B2:C2"],
        ),
        (
            [
                ["STT", "Chủ hộ", "SĐT", "Thửa ruộng"],
                [None, None, None, "Xứ đồng", "Số hiệu", "Diện tích (m²)", "Hạng"],
                [1, "Nguyễn Thị Lan", "0912345678", "Cửa Đình", "A1", 360, "I"],
                [None, None, None, "Cửa Đình", "A2", 720, "I"],
                [2, "Trần Minh", "0387654321", "Cửa Đình", "B1", 360, "II"],
            ],
            ["A1:A2", "B1:B2", "C1:C2", "D1:G1", "A3:A4", "B3:B4", "C3:C4"],
        ),
        (
            [
                ["Mã thành viên", "Họ và tên", "Tên", "Số CCCD", "Họ tên vợ/chồng", "ĐT", "Thửa 1", "Thửa 2"],
                ["TV1", "Nguyễn Thị Lan", "Lan", "001165000001", "Lê An", "0912345678", "A1", "A2"],
                ["TV2", "Trần Minh", "Minh", "001165000002", None, "01687654321", "B1"],
                [None, "Tổng cộng", None, 2],
            ],
            [],
        ),
    ],
)
def test_an_offices_own_layouts_give_the_same_farmers(check, rows, merged):
    report = check(workbook(rows, merged=merged), "a.xlsx")
    assert (people(report), report["problems"]) == ([LAN, MINH], [])


def test_every_sheet_is_read_or_listed_and_a_sheet_may_name_a_hamlet(check):
    sheets = (
        [["THÔN ĐÔNG"], HEADINGS, [1, LAN[0], LAN[1], "A1, A2"]],
        [["THÔN ĐOÀI"], [1, MINH[0], MINH[1], "B1"]],
        [HEADINGS, [1, "Old", "0911111111", "A1"]],
        [["Vụ", "Năng suất"], ["Xuân", 62]],
    )
    names = ["Thôn Đông", "Thôn Đoài", "Cũ", "Tổng hợp"]
    report = check(workbook(*sheets, names=names, hidden=[2]), "a.xlsx")
    assert (people(report), report["hamlets"], report["problems"]) == ([LAN, MINH], names[:2], [])
    notes = " ".join(report["notes"])
    assert all(said in notes for said in ("“Thôn Đoài” has no headings", "“Cũ” is not", "“Tổng hợp” is not"))


def test_a_first_sheet_without_headings_is_read_like_a_later_one(check):
    sheets = [[LAN[0], LAN[1], "Thửa A1", "Đồng ý"]], [[*HEADINGS[1:], "Đồng ý"], [*MINH[:2], "B1", "có"]]
    report = check(workbook(*sheets), "a.xlsx")
    assert ([farmer["name"] for farmer in report["farmers"]], report["problems"]) == ([LAN[0], MINH[0]], [])


def test_a_sheet_of_phones_that_cannot_be_read_is_asked_about(check):
    sheets = [HEADINGS, [1, *MINH[:2], "B1"]], [["Ai", "Gọi"], ["Lan", "0912345678"]]
    assert "“Sheet2” lacks a column" in check(workbook(*sheets), "a.xlsx")["problems"][0]


@pytest.mark.parametrize(
    ("old", "new"),
    [("0162", "032"), ("0169", "039"), ("0120", "070"), ("0121", "079"), ("0127", "081"), ("0188", "058")],
)
def test_a_number_from_before_2018_gets_its_new_prefix(check, old, new):
    assert check(f"name,phone\nLan,{old} 2345 678\n")["farmers"][0]["phone"] == f"+84{new[1:]}2345678"


@pytest.mark.parametrize("cell", ["1-3", "1.3", "1 3", "A1/A3"])
def test_codes_joined_by_a_mark_that_a_code_may_hold_are_asked_about(check, cell):
    content = as_csv([HEADINGS, [1, *LAN[:2], cell]])
    assert f"“{cell}” one plot or several" in check(content)["problems"][0]
    assert len(check(content, "a.csv", "--answer=joined_plots=each")["farmers"][0]["plots"]) == 2


def test_refusals_under_an_unknown_heading_are_asked_about(check):
    content = "name,phone,Ý kiến\nLan,0912345678,không\nMinh,0387654321,có\n"
    assert "“Ý kiến” may hold: Consent" in check(content)["problems"][0]
    report = check(content, "a.csv", "--answer=Ý kiến=consent")
    assert [farmer["consent"] for farmer in report["farmers"]] == [False, True]


def test_plots_under_a_farmers_row_are_theirs_only_if_a_person_says_so(check):
    content = as_csv([HEADINGS, [1, *LAN[:2], "A1"], ["", "", "", "A2"]])
    assert "Row 3 has a plot, but no name" in check(content)["problems"][0]
    assert people(check(content, "a.csv", "--answer=nameless_plots=above")) == [LAN]


def test_a_man_called_cong_is_no_total(check):
    report = check("name,phone\nCong,0912345678\nTong Van An,0387654321\nCộng,2\n")
    assert [farmer["name"] for farmer in report["farmers"]] == ["Cong", "Tong Van An"]
    assert report["notes"] == ["Rows that hold titles, totals or remarks, and are not read: 4."]


def test_headings_on_every_printed_page_make_one_table(check):
    report = check("".join(f"Họ tên,SĐT\nLan {n},091{n:07}\n" for n in range(250)))
    assert (len(report["farmers"]), report["problems"]) == (250, [])


def test_an_opendocument_workbook_is_read(check, tmp_path):
    columns = [np.array([LAN[0]], object), np.array([912345678]), np.array(["A1, A2"], object)]
    pyogrio.raw.write(tmp_path / "a.ods", None, columns, HEADINGS[1:], driver="ODS")
    assert people(check((tmp_path / "a.ods").read_bytes(), "a.ods")) == [LAN]


def test_a_stray_cell_in_the_sheets_far_corner_is_not_called_damage(check):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "name"
    book.save(file)
    assert "Copy only the rows" in check(file.getvalue(), "a.xlsx")["problems"][0]


@pytest.mark.parametrize(
    ("headings", "agrees", "refuses", "first"),
    [
        ("Ngừng nhận tin", "", "x", None),
        ("Không muốn nhận tin", "không", "có", None),
        ("Do not contact", "no", "yes", None),
        ("Đồng ý,Không đồng ý", "x,", ",x", True),
        ("Nhận tin nhắn,\n,,Không,Có", ",x", "x,", True),
        ("Đăng ký SMS", "1", "0", True),
        ("Đồng ý", "Tôi đồng ý", "Tôi không đồng ý", True),
    ],
)
def test_a_refusal_is_read_however_the_list_asks(check, headings, agrees, refuses, first):
    report = check(f"Họ tên,SĐT,{headings}\nLan,0912345678,{agrees}\nMinh,0387654321,{refuses}\n")
    assert ([farmer["consent"] for farmer in report["farmers"]], report["problems"]) == ([first, False], [])


@pytest.mark.parametrize("heading", ["Consent withdrawn", "Đồng ý/từ chối", "SMS?"])
def test_a_yes_that_could_mean_either_is_asked_about(check, heading):
    report = check(f"name,phone,{heading}\nLan,0912345678,Y\nMinh,0387654321,N\n")
    assert report["farmers"] == []
    assert heading in report["problems"][0]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Họ,Tên lót,Tên", "Nguyễn,Thị,Lan"),
        ("First name,Middle name,Last name", "Nguyễn,Thị,Lan"),
        ("Last name,First name", "Nguyễn,Thị Lan"),
        ("Surname,First name,Middle name", "Nguyễn,Lan,Thị"),
        ("Tên cán bộ,Họ và tên nông dân", "Hùng,Nguyễn Thị Lan"),
    ],
)
def test_a_name_has_all_its_parts_and_nobody_elses(check, headings, cells):
    (farmer,) = check(f"{headings},SĐT\n{cells},0912345678\n")["farmers"]
    assert farmer["name"] == "Nguyễn Thị Lan"


def test_a_last_name_is_put_last_where_people_do_so(check):
    listed = "Last name,First name,Middle name,Phone\nSantos,Maria,Luz,09171234567\n"
    assert check(listed, "a.csv", "--region", "PH")["farmers"][0]["name"] == "Maria Luz Santos"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_excels_unicode_text_is_read(check, encoding):
    listed = "\ufeffHọ tên\tSĐT\r\nNguyễn Thị Lan\t0912345678\r\n"
    assert check(listed.encode(encoding), "a.txt")["farmers"][0]["name"] == "Nguyễn Thị Lan"


def test_an_excel_97_workbook_is_read_with_its_merged_cells(check):
    """The file, written with xlwt, is CLEAN with "name" merged over two columns and phones as numbers."""
    report = check(Path(__file__).with_name("list.xls").read_bytes(), "farmers.xls")
    assert (report["farmers"], report["problems"]) == (EXPECTED, [])


@pytest.mark.parametrize("note", ["không đồng ý nhận tin", "Không nhận tin nhắn", "từ chối"])
def test_a_refusal_in_the_margin_is_not_passed_over(check, note):
    report = check(f"Họ tên,SĐT,Ghi chú\nLan,0912345678,không nhận giống\nMinh,0387654321,{note}\n")
    assert [farmer["name"] for farmer in report["farmers"]] == ["Lan"]
    assert f"Row 3: The note “{note}”" in report["problems"][0]
