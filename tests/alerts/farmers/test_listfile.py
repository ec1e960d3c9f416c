import io
import json
import unicodedata

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.commands import farmers
from alerts.farmers.listfile import read_farmers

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


@pytest.fixture
def check(tmp_path):
    """These tests have no database, and neither has the command."""

    def run(content, name="farmers.csv", *options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = CliRunner().invoke(farmers, ["check", str(tmp_path / name), "--json", *options])
        report = json.loads(result.stdout)
        assert result.exit_code == (1 if report["problems"] else 0)
        return report

    return run


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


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
        "Sheet 3, row 3: “12” is not a phone number. Give one number, with all its digits."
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
        ("Hoa,0912345670 / 0987654321,A1", "Give one number"),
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
        ("", "headings are missing"),
        ("Lan,0912345678\n", "headings are missing"),
        ("name,phone\n", "no farmers"),
        ("name,phone,mobile\nLan,0912345678,0987654321\n", "mean the same"),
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
def test_any_row_is_either_a_farmer_or_a_problem(cells):
    content = 'name,phone,email,consent,plots\n"' + '","'.join(cells) + '",A1\n'
    listing = read_farmers(io.BytesIO(content.encode()), "a.csv", "VN")
    assert len(listing.farmers) + len(listing.problems) == 1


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
