import csv
import io
import unicodedata
from datetime import datetime, timedelta

import openpyxl
import pypdf
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from alerts.models.messages import Message
from alerts.models.outbreaks import Event
from alerts.models.sendings import Sending
from dashboard.reports.tables import TABLES
from devices.activity import note_contact
from farm.land.plots import set_archived
from farm.models.land import Plot
from tests.support.history import ago, outbreak_on, photographed, plot_at, visited, words
from tests.support.outbox import PHONE, clock, make_farmer, smtp, warn  # noqa: F401
from tests.support.smtp import text_of
from tests.support.surveys import count
from tests.support.world import logged_in, make_node, make_plot, run_jobs

pytestmark = pytest.mark.usefixtures("clock")
REPORTS = "/c/dong-tam/reports/"


def download(member, ending, language="en", **query):
    response = logged_in(member).get(
        f"{REPORTS}report.{ending}", query, headers={"Accept-Language": language}
    )
    assert response.status_code == 200
    return response.getvalue()


def table(member, name, **query):
    return list(csv.reader(io.StringIO(download(member, "csv", table=name, **query).decode("utf-8-sig"))))


def summary(member, **query):
    return dict(table(member, "summary", **query))


def pdf_text(data):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages).split())


@pytest.fixture
def month(coop, plot):
    """Four hectares. A1 had two outbreaks, A2 a false alarm, A3 an outbreak long ago, and A4 nothing."""
    second, third, _fourth = (plot_at(coop, f"A{n}", 150 * n) for n in (2, 3, 4))
    blast = outbreak_on(plot, days_ago=10, acknowledged_at=ago(10, hours=-2), confirmed_at=ago(8))
    outbreak_on(plot, "brown_spot", days_ago=5)
    outbreak_on(second, days_ago=4, closed_days_ago=3, status="dismissed", acknowledged_at=ago(4, hours=-6))
    outbreak_on(third, days_ago=45, closed_days_ago=35)
    visited(plot, 8, outbreak=blast, note="Seen by the dyke")
    photographed(plot, "leaf_blast", "clear", "unusable", days_ago=10)
    sending = Sending.objects.create(cooperative=plot.cooperative, purpose="alert")
    for n, state in enumerate(["delivered", "sent", "failed", "queued"]):
        message = warn(make_farmer(plot, phone=f"{PHONE[:-1]}{n}"), outbreak=blast)
        sending.addressees.create(cooperative=plot.cooperative, farmer=message.farmer, outbreak=blast)
        went = ago(10, minutes=-30) if n < 2 else None
        Message.objects.filter(pk=message.pk).update(state=state, sent_at=went, sending=sending)


def test_the_summary_counts_each_hectare_once_and_no_false_alarm(manager, month):
    expected = {
        "Hectares": "4.0",
        "Hectares with a usable photo": "1.0",
        "Hectares affected": "1.0",
        "Hectares confirmed": "1.0",
        "Outbreaks opened": "3",
        "Of those, dismissed": "1",
        "Median hours to the first text": "0.5",
        "Median hours to a check": "4.0",
        "Outbreaks never checked": "1",
        "Median days to a visit": "2",
        "Texts sent to farmers": "2",
        "Of those, known to be delivered": "1",
        "Texts to farmers that failed or expired": "1",
        "Texts to farmers still waiting": "1",
        "Camera uptime, percent": "",
    }
    found = summary(manager)
    assert {name: found[name] for name in expected} == expected


def test_a_period_holds_the_outbreaks_that_were_open_in_it(manager, month):
    found = summary(manager, start=ago(40).date(), end=ago(20).date())
    assert (found["Hectares affected"], found["Outbreaks opened"], found["Texts sent to farmers"]) == (
        "1.0",
        "0",
        "0",
    )


def test_an_outbreak_opened_by_a_visit_does_not_flatter_response_times(manager, plot):
    outbreak = outbreak_on(plot, acknowledged_at=ago(1))
    outbreak.record(Event.Kind.REPORTED)
    visited(plot, 1, outbreak=outbreak)
    found = summary(manager)
    assert (found["Median hours to a check"], found["Outbreaks never checked"]) == ("", "0")


def test_a_plot_seen_only_early_in_the_period_is_not_reported_healthy(manager, plot):
    photographed(plot, "clear", days_ago=20)
    assert table(manager, "plots")[1][3] == "Not seen lately"


def test_a_plot_archived_since_is_still_in_its_periods_report(manager, plot):
    outbreak_on(plot, days_ago=9, closed_days_ago=2)
    set_archived(manager, plot, True)
    assert table(manager, "plots")[1][:4] == ["A1", "North", "1.0", "Outbreak"]


def test_a_plot_added_after_the_period_counts_only_if_it_has_photos_from_it(manager, coop):
    for n, (code, added) in enumerate({"Undated": None, "Old": ago(30), "New": ago(5)}.items()):
        Plot.objects.filter(pk=plot_at(coop, code, 150 * n).pk).update(created_at=added)
    photographed(plot_at(coop, "Backfilled", 900), "clear", days_ago=20)
    assert [row[0] for row in table(manager, "plots", end=ago(10).date())[1:]] == [
        "Backfilled",
        "Old",
        "Undated",
    ]
    assert (summary(manager, end=ago(10).date())["Hectares"], summary(manager)["Hectares"]) == ("3.0", "4.0")


def test_node_uptime_is_the_share_of_hours_heard(manager, plot):
    node = make_node(plot)
    for hours in range(6):
        note_contact(node, ago(1, hours=hours))
    assert table(manager, "nodes", start="2026-03-09", end="2026-03-09")[1] == ["N1", "25.0"]


def test_the_pdf_has_every_part(manager, month):
    text = pdf_text(download(manager, "pdf"))
    for part in (
        "Hectares affected 1",
        "Time to the first text 30 min",
        "Confirmed: 1",
        "Not known: 3",
        "Camera uptime",
    ):
        assert part in text
    assert "Share of usable photos that show each problem Leaf blast" in text


def test_the_pdf_opens_with_a_one_page_summary_that_tells_counts_from_suspicions(manager, coop, plot):
    count(manager, plot, 60)
    count(manager, plot_at(coop, "Below", 200), 0)
    outbreak_on(plot_at(coop, "Guess", 400), "brown_spot")
    first, second = (
        page.extract_text() for page in pypdf.PdfReader(io.BytesIO(download(manager, "pdf"))).pages
    )
    for part in (
        "1 of 2 surveyed plots",
        "Counted: over threshold: 1",
        "Suspected outbreak: 1",
        "False alarms",
    ):
        assert part in " ".join(first.split())
    assert "Share of usable photos" in second


def test_plots_that_overlap_are_still_coloured_on_the_pdfs_map(manager, coop):
    """Such as one that was archived in the period, and the one that was drawn in its place."""
    old, new = make_plot(coop, "A1"), make_plot(coop, "A1 new")
    outbreak_on(old, days_ago=5, confirmed_at=ago(4))
    outbreak_on(new, days_ago=2, confirmed_at=ago(1))
    set_archived(manager, old, True)
    content = pypdf.PdfReader(io.BytesIO(download(manager, "pdf"))).pages[0].get_contents()
    rings, painted = 0, []
    for _operands, operator in content.operations:
        rings += operator == b"m"
        if operator in (b"n", b"S", b"f", b"f*", b"B", b"B*"):
            painted.append((rings, operator))
            rings = 0
    assert (2, b"B") in painted  # with "B*", what two rings share is left blank


def test_the_pdf_embeds_a_font_with_vietnamese_and_keeps_markup_as_text(manager, coop):
    coop.name = unicodedata.normalize("NFD", "HTX Phượng Mỹ <b>& Ngọc Hồi")
    coop.save()
    outbreak_on(plot_at(coop, "Thửa <i>"))
    data = download(manager, "pdf", language="vi")
    assert "HTX Phượng Mỹ <b>& Ngọc Hồi" in pdf_text(data)
    assert "Thửa <i>" in pdf_text(data)
    fonts = pypdf.PdfReader(io.BytesIO(data)).pages[0]["/Resources"]["/Font"].values()
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_the_workbook_holds_the_same_tables_with_real_dates_and_numbers(manager, month):
    book = openpyxl.load_workbook(io.BytesIO(download(manager, "xlsx")))
    for sheet, name in zip(book, TABLES, strict=True):
        assert sheet.max_row == len(table(manager, name))
    first = [cell.value for cell in book["Outbreaks"][2]]
    assert first[:4] == ["A1", "North", 1, "Leaf blast"]
    assert abs(first[5] - datetime.fromisoformat("2026-02-28 09:00")) < timedelta(minutes=5)
    assert first[8:] == [0.5, 2, 2]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(1)"])
def test_users_text_never_becomes_a_formula(manager, coop, text):
    visited(plot_at(coop, text), note=f"{text}\x07")
    assert table(manager, "visits")[1][1] == f"'{text}"
    row = openpyxl.load_workbook(io.BytesIO(download(manager, "xlsx")))["Visits"][2]
    assert [(cell.value.strip(), cell.data_type) for cell in (row[1], row[6])] == [(text, "s")] * 2


def test_no_report_holds_a_farmers_name_or_number(manager, month):
    everything = pdf_text(download(manager, "pdf")) + str([table(manager, name) for name in TABLES])
    assert "Lan" not in everything
    assert PHONE[3:-1] not in everything


def test_an_empty_cooperative_and_a_long_period_still_give_a_report(manager, coop):
    assert "nothing is known" in pdf_text(download(manager, "pdf"))
    photographed(plot_at(coop, "A1"), "clear")
    assert "No problem was named" in pdf_text(download(manager, "pdf"))
    photographed(plot_at(coop, "A2", 200), "leaf_blast", "brown_spot", "leaf_folder")
    assert "Each point covers" in pdf_text(download(manager, "pdf", start="2000-01-01"))


@pytest.mark.parametrize("page", ["", "report.pdf"])
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("start=2026-03-05&end=2026-03-01", "ends before it starts"),
        ("start=2027-01-01", "starts in the future"),
        ("end=soon", "valid date"),
        ("start=0026-01-01", "2000-01-01"),
    ],
)
def test_a_bad_period_names_its_cause(manager, page, query, cause):
    response = logged_in(manager).get(f"{REPORTS}{page}?{query}")
    assert response.status_code == 400
    assert cause in response.text


def test_the_weekly_report_comes_once_a_week_until_it_is_stopped(manager, admin, month, smtp, clock):  # noqa: F811
    def subjects(**delay):
        clock.shift(timedelta(**delay))
        run_jobs("chores.weekly_reports", "messages.send")
        return [email["Subject"].strip() for email in smtp.emails if "weekly" in email["Subject"]]

    manager.user.language = "en"
    manager.user.save()
    logged_in(manager).post(f"{REPORTS}weekly/", {"wanted": "yes"})
    assert subjects() == ["HTX Đồng Tâm: weekly report, 2 Mar 2026 – 8 Mar 2026"]
    [email] = smtp.emails_to(manager.user.email)
    [attachment] = email.iter_attachments()
    assert "Outbreaks opened: 2" in text_of(email)
    assert attachment.get_filename() == "dong-tam-2026-03-02-2026-03-08.pdf"
    assert "Outbreaks opened 2" in pdf_text(attachment.get_content())

    assert len(subjects(days=5, hours=21)) == 1  # Monday at 06:00
    assert subjects(hours=2)[1].endswith("9 Mar 2026 – 15 Mar 2026")
    assert len(default_storage.listdir(f"reports/{manager.pk}")[1]) == 1
    logged_in(manager).post(f"{REPORTS}weekly/", {"wanted": "no"})
    assert len(subjects(days=7)) == 2


def test_the_weekly_report_needs_an_address(manager):
    manager.user.email = ""
    manager.user.save()
    text = words(logged_in(manager).post(f"{REPORTS}weekly/", {"wanted": "yes"}, follow=True))
    assert "Add an email address" in text
    assert "Stop the weekly report" not in text


def test_a_name_that_xml_cannot_hold_does_not_spoil_the_workbook(manager, coop):
    make_plot(coop, "A\uffff1\x0b")
    answer = logged_in(manager).get(reverse("dashboard:report-xlsx", args=[coop.slug]))
    book = openpyxl.load_workbook(io.BytesIO(answer.getvalue()))
    assert "A 1 " in {cell for sheet in book for row in sheet.values for cell in row}
