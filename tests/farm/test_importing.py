"""What every kind of import shares: remembered choices, the worker, batches, and layouts."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from alerts.commands import farmers
from alerts.farmers.consent import stop_phone
from alerts.farmers.importing import FarmerImporter
from alerts.models.farmers import Farmer, How
from devices.models.nodes import Node
from farm.commands import weather
from farm.imports import running
from farm.models.imports import Import, Stage
from farm.models.land import Field, Hamlet, Plot, Season
from farm.models.weather import WeatherDay
from surveys.models import Survey
from tests.support.imports import Preview, as_csv, checked, workbook
from tests.support.world import logged_in, run_jobs

ODD_WEATHER = "Ngày,X1,Độ ẩm,Mưa\n{},77,90,0\n"


def many(count, start=0):
    return "name,phone,plot,consent\n" + "".join(
        f"Lan {n},091{n:07},A1,yes\n" for n in range(start, start + count)
    )


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(running, "BATCH", 2)


def test_choices_are_remembered_for_the_next_file_of_that_shape_in_that_cooperative(manager, outsider):
    first = Preview(manager, "weather", ODD_WEATHER.format("05/03/2026"))
    assert "no column for: temperature" in first.text
    first.choose({"X1": "temperature"}).choose(temperature_unit="fahrenheit", date_order="dmy")
    first.choose(rain_unit="mm").save()
    assert Preview(manager, "weather", ODD_WEATHER.format("06/03/2026")).lines[0][:2] == (
        "6 Mar 2026",
        "25.0",
    )
    assert "no column for" in Preview(outsider, "weather", ODD_WEATHER.format("06/03/2026")).text


def test_undoing_weather_restores_the_days_it_replaced_unless_they_changed_again(manager):
    def bring_in(*temperatures):
        rows = (f"2026-03-0{day},{heat},90,0\n" for day, heat in enumerate(temperatures, start=1))
        return Preview(manager, "weather", "date,temp,rh,rain\n" + "".join(rows)).save()

    bring_in(20, 20)
    second = bring_in(25, 25, 25)
    bring_in(30)
    second.undo()
    assert list(WeatherDay.objects.values_list("temperature", flat=True)) == [30, 20]


def test_readings_in_utc_count_for_the_cooperatives_own_days(manager):
    start = datetime(2026, 2, 28, 17, tzinfo=UTC)  # midnight in Hanoi
    rows = ((f"{start + timedelta(hours=n):%Y-%m-%dT%H:%MZ}", 20 + n // 24, 90, 0) for n in range(48))
    page = Preview(manager, "weather", "time,temp,rh,rain\n" + as_csv(rows))
    assert [line[:2] for line in page.lines] == [("1 Mar 2026", "20.0"), ("2 Mar 2026", "21.0")]


def test_cameras_come_from_a_list_get_their_codes_and_stay_once_enrolled(manager, plot):
    page = Preview(
        manager, "nodes", "Tên trạm,Thửa,Số SIM\nBắc 1,a1,0912345678\nBắc 2,A1,\nBắc 3,Z9,\n"
    ).save()
    assert list(Node.objects.values_list("name", "sim_number")) == [("Bắc 1", "+84912345678"), ("Bắc 2", "")]
    form = {"action": "codes", "node": re.findall(r'name="node" value="(\d+)"', page.text)}
    assert len(page.client.post(reverse("fleet:change-many", args=["dong-tam"]), form).context["cards"]) == 2
    Node.objects.filter(name="Bắc 2").update(token_digest="enrolled")
    page.undo()
    assert [(node.name, node.plot) for node in Node.objects.all()] == [("Bắc 2", plot)]


def test_a_large_file_is_left_to_a_worker_and_shows_progress(manager, plot, monkeypatch):
    monkeypatch.setattr(running, "SMALL_CELLS", 20)
    page = Preview(manager, "farmers", many(10))
    busy = page.client.post(page.url, {"save": "", "seen": page.shown["digest"]}, follow=True)
    assert ("<progress" in busy.text, Farmer.objects.count()) == (True, 0)
    run_jobs(running.JOB)
    assert page.client.get(f"{page.url}progress/")["HX-Refresh"] == "true"
    assert (page.source.stage, Farmer.objects.count()) == (Stage.SAVED, 10)


def test_the_preview_and_a_batch_make_no_more_queries_for_more_rows(manager, plot):
    def queries(content):
        with CaptureQueriesContext(connection) as made:
            Preview(manager, "farmers", content).save()
        return len(made)

    queries(many(1))
    assert queries(many(40, start=100)) == queries(many(4, start=200))


def test_changing_more_rows_and_undoing_that_take_no_more_queries(manager, plot):
    def queries(count, start):
        Preview(manager, "farmers", many(count, start)).save()
        moved = many(count, start).replace("consent", "consent,hamlet").replace("yes", f"no,Thôn {start}")
        with CaptureQueriesContext(connection) as made:
            page = Preview(manager, "farmers", moved).save()
            assert Farmer.objects.filter(consent="withdrawn", hamlet__name=f"Thôn {start}").count() == count
            page.undo()
        assert not Farmer.objects.exclude(consent="given", hamlet=None).exists()
        return len(made)

    queries(1, 0)
    assert queries(40, 100) == queries(4, 200)


@pytest.mark.django_db(transaction=True)
def test_the_lock_is_free_between_batches_and_a_stop_that_comes_then_is_heeded(
    manager, plot, small_batches, monkeypatch
):
    page, saved = Preview(manager, "farmers", many(6)), []

    def with_gaps(batches):
        for batch in batches:
            yield batch
            assert not connection.in_atomic_block
            saved.append(Farmer.objects.count())
            stop_phone(manager.cooperative, "+84910000005", How.KEYWORD, timezone.now())

    monkeypatch.setattr(running, "taking_turns", with_gaps)
    assert "no longer what you saw" in page.save().text
    assert (saved[:2], Farmer.objects.count()) == ([2, 4], 0)
    page.save()
    assert Farmer.objects.count() == 5


def test_a_save_that_dies_half_way_is_done_again_from_the_start(manager, plot, small_batches, monkeypatch):
    page, save = Preview(manager, "farmers", many(5)), FarmerImporter.save

    def dying(self, batch, journal):
        if Farmer.objects.exists():
            raise SystemExit
        save(self, batch, journal)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(FarmerImporter, "save", dying)
        page.save()
    assert "Another import is being saved" in Preview(manager, "farmers", many(1, start=9)).save().text
    with time_machine.travel(timezone.now() + running.LEASE * 2):
        run_jobs(running.JOB)
    assert (page.source.stage, Farmer.objects.count()) == (Stage.SAVED, 5)


def test_a_file_is_kept_only_until_it_is_saved_or_a_day_old(
    manager, plot, django_capture_on_commit_callbacks
):
    saved, abandoned = Preview(manager, "farmers", many(1)), Preview(manager, "farmers", many(2))
    names = [page.source.file.name for page in (saved, abandoned)]
    with django_capture_on_commit_callbacks(execute=True):
        saved.save()
    for days, kept, may_undo in (
        (0.5, [False, True], True),
        (1.1, [False, False], True),
        (31, [False, False], False),
    ):
        with (
            time_machine.travel(timezone.now() + timedelta(days)),
            django_capture_on_commit_callbacks(execute=True),
        ):
            running.forget_old()
        assert (list(map(default_storage.exists, names)), running.may_undo(Import.objects.last())) == (
            kept,
            may_undo,
        )
    assert "file.csv" in logged_in(manager).get("/c/dong-tam/imports/").text


PEOPLE = [
    {"name": "Nguyễn Thị Lan", "phone": "+84912345678", "plots": ["A1", "A2"], "consent": True},
    {"name": "Trần Minh", "phone": "+84387654321", "plots": ["B1"], "consent": False},
    {"name": "Hồ Văn Năm", "phone": "+84703456789", "plots": ["C12"], "consent": True},
]
DAYS = [
    {"date": f"2026-03-{day}", "temperature": heat, "humidity": damp, "rain": rain}
    for day, heat, damp, rain in ((13, 24.5, 91, 0), (14, 25, 88, 12.7), (15, 22.5, 95, 25.4))
]


def farmer_columns(pick):
    """Each is a heading, a heading above it or None, and its cells."""
    phone = pick(["{}", "0{3}", "84{3}", "{3}", "0{3} / 0243 826 1234"])
    mark, answers = pick([", ", "; ", " + ", "\n"]), pick([("không", "có"), ("no", "yes"), ("chưa", "x")])
    return [
        (
            pick(["Họ và tên", "Name", "CHỦ HỘ", "ho_ten", "Họ tên xã viên"]),
            None,
            [p["name"] for p in PEOPLE],
        ),
        (
            pick(["SĐT", "Phone number", "Điện thoại liên hệ", "So dien thoai"]),
            None,
            [phone.replace("{3}", p["phone"][3:]).replace("{}", p["phone"]) for p in PEOPLE],
        ),
        (pick(["Mã thửa", "Plots", "Thửa số"]), "Ruộng", [mark.join(p["plots"]) for p in PEOPLE]),
        ("Diện tích (m²)", "Ruộng", [360, 720.5, 1080]),
        (pick(["Đồng ý nhận tin", "Consent"]), None, [answers[p["consent"]] for p in PEOPLE]),
        (pick(["Năm sinh", "STT", "Ghi chú"]), None, [1961, 1970, 1982]),
    ]


def weather_columns(pick):
    written = pick(["2026-03-{}", "{}/03/2026", "3/{}/26", "{}-Mar-2026", "{}.03.2026 00:00"])
    degrees, scale, zero = pick([("°C", 1, 0), ("°F", 1.8, 32)])
    depth, size = pick([("mm", 1), ("in", 25.4)])
    heat = f"{pick(['Temperature', 'Nhiệt độ', 'Air temp'])} ({degrees})"
    return [
        (pick(["Date", "Ngày", "Timestamp"]), None, [written.format(day["date"][-2:]) for day in DAYS]),
        (
            f"{heat} {pick(['TB', 'mean', 'avg'])}",
            None,
            [round(day["temperature"] * scale + zero, 2) for day in DAYS],
        ),
        (f"{heat} max", None, [35 * scale + zero] * 3),
        (pick(["RH avg", "Độ ẩm TB (%)"]), "Độ ẩm", [day["humidity"] for day in DAYS]),
        (pick(["RH min", "Độ ẩm thấp nhất"]), "Độ ẩm", [55, 60, 62]),
        (
            f"{pick(['Rain', 'Lượng mưa', 'Precipitation'])} [{depth}]",
            None,
            [day["rain"] / size for day in DAYS],
        ),
        (pick(["Wind speed", "Số giờ nắng", "Soil temp"]), None, [3, 4, 5]),
    ]


def laid_out(columns, chance):
    """One table in one of many layouts, as a file's name and content."""
    chance.shuffle(columns)
    headings = [[heading for heading, _, _ in columns]]
    if chance.random() < 0.5:
        headings = [[over or own for own, over, _ in columns], [over and own for own, over, _ in columns]]
    if chance.random() < 0.3:
        headings.append([f"({number + 1})" for number in range(len(columns))])
    rows = [list(row) for row in zip(*(cells for _, _, cells in columns), strict=True)]
    if chance.random() < 0.3:
        rows[2:2] = chance.choice([[[]], headings])
    titles = chance.choice(
        [[], [["HTX Đồng Tâm, thôn Đông, xã An"], []], [["Danh sách", None, "Tháng 3"], ["Trang 1"]]]
    )
    ends = chance.choice([[], [["Tổng cộng", 3]], [[], [None, "Người lập biểu"]]])
    margin = [None] * chance.randrange(2)
    table = [margin + row for row in (*titles, *headings, *rows, *ends)]
    if chance.random() < 0.4:
        return "a.xlsx", workbook(*chance.sample([table, [["Ghi chú"], ["Bản nháp"]]], 2))
    delimiter = chance.choice(",;\t")
    if delimiter == ";":
        table = [
            [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row]
            for row in table
        ]
    return "a.csv", as_csv(table, delimiter)


@pytest.mark.parametrize(
    ("command", "columns", "name", "expected"),
    [(farmers, farmer_columns, "farmers", PEOPLE), (weather, weather_columns, "days", DAYS)],
    ids=["farmers", "weather"],
)
def test_one_table_in_many_layouts_gives_one_result(tmp_path, command, columns, name, expected):
    for seed in range(60):
        chance = random.Random(seed)
        file, content = laid_out(columns(chance.choice), chance)
        report = checked(command, tmp_path / file, content)
        read = [{key: record[key] for key in expected[0]} for record in report[name]]
        assert (read, report["problems"]) == (expected, []), (seed, file == "a.csv" and content)


@pytest.mark.parametrize("model", [Plot, Field, Hamlet, Season, Node, Farmer, Survey])
def test_undoing_reads_no_whole_table_for_each_row_that_it_deletes(db, model):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite's plan shows its checks of foreign keys")
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN QUERY PLAN DELETE FROM {model._meta.db_table} WHERE id = 1")
        assert [step for *_, step in cursor.fetchall() if "SCAN" in step] == []
