import pytest

from alerts.farmers.consent import withdraw
from alerts.farmers.erasure import erase
from alerts.models.farmers import Consent, Farmer, How
from farm.models.imports import ImportedRow
from farm.models.land import Hamlet
from tests.support.imports import Preview
from tests.support.outbox import OTHER_PHONE, PHONE, make_farmer, make_modem, text_to_modem, warn
from tests.support.world import make_plot

HEADINGS = "name;phone;plots;consent\n"


def preview(member, rows, headings=HEADINGS):
    return Preview(member, "farmers", headings + rows)


def listed():
    farmers = Farmer.objects.filter(erased_at=None)
    return [(f.name, f.phone, [plot.code for plot in f.plots.all()], f.consent) for f in farmers]


def test_the_preview_names_bad_rows_and_saves_nothing(manager, plot):
    page = preview(manager, "Lan;0912345678;A1;yes\nMinh;0987654321;Z9;yes\n").text
    assert "Row 3: There is no plot “Z9”." in page
    assert "Save 1 row<" in page
    assert listed() == []


def test_an_import_records_consent_and_can_be_repeated(manager, plot):
    make_plot(plot.cooperative, "Đồng 2")
    rows = "Lan;0912345678;a1, dong 2;yes\nMinh;0987654321;A1;\n"
    preview(manager, rows).save(note="Meeting")
    assert "The file changes nothing." in preview(manager, rows).text
    assert listed() == [("Lan", PHONE, ["A1", "Đồng 2"], "given"), ("Minh", OTHER_PHONE, ["A1"], "none")]
    event = Farmer.objects.get(name="Lan").consent_history.get()
    assert (event.how, event.note, event.recorded_by) == (How.IMPORT, "Meeting", manager.user)


def test_a_farmer_with_no_plot_is_not_promised_warnings(manager, plot):
    assert preview(manager, "Lan;0912345678;;yes\n").lines[0][-1] == "No plot, so no warnings"
    make_farmer(plot)
    assert preview(manager, "Lan;0912345678;;yes\n").lines[0][-1] == "Gets warnings"


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        ("1 2, 7/3", ["01", "02", "7/3"]),
        ("1-2", ["01", "02"]),
        ("1.2", ["01", "02"]),
        ("thửa 1+2 và 12", ["01", "02", "12"]),
        ("Đồng Trũng, khu 2, 12", ["12", "Đồng Trũng, khu 2"]),
    ],
)
def test_a_cell_gives_the_plots_that_it_lists_and_never_their_digits_run_together(manager, coop, cell, codes):
    for code in ("01", "02", "12", "7/3", "Đồng Trũng, khu 2"):
        make_plot(coop, code)
    preview(manager, f"Lan;0912345678;{cell};yes\n").save()
    assert listed()[0][2] == codes


@pytest.mark.parametrize(("answer", "codes"), [("one", "1-3"), ("each", "1, 3"), ("range", "1, 2, 3")])
def test_a_cell_that_fits_two_readings_is_asked_about(manager, coop, answer, codes):
    for code in ("1", "2", "3", "1-3"):
        make_plot(coop, code)
    page = preview(manager, "Lan;0912345678;1-3;yes\n").save()
    assert (page.open_questions, listed()) == (["joined_plots"], [])
    assert page.choose(joined_plots=answer).lines[0][2] == codes


def test_a_map_sheet_tells_parcels_of_one_number_apart(manager, coop):
    for code in ("7-12", "8-12"):
        make_plot(coop, code)
    preview(manager, "Lan;0912345678;8;12\n", "Chủ hộ;SĐT;Tờ bản đồ;Số thửa\n").save()
    assert listed()[0][2] == ["8-12"]


def test_without_a_consent_column_nobody_is_texted_unless_the_manager_vouches(manager, plot):
    preview(manager, "Minh;0987654321;A1;không\n").save()
    page = preview(manager, "Lan;0912345678;A1\nMinh;0987654321;A1\n", "name;phone;plot\n")
    assert [line[-1] for line in page.lines] == ["Has not agreed"] * 2
    assert "no longer what you saw" in page.save(all_agreed="on").text
    page.save()
    assert [farmer[3] for farmer in listed()] == ["given", "none"]


@pytest.mark.parametrize(("answer", "shown"), [("không", "Left"), ("chưa", "Has not agreed")])
def test_a_refusal_is_saved_as_it_was_previewed(manager, plot, answer, shown):
    farmer = make_farmer(plot)
    page = preview(manager, f"Lan;0912345678;A1;{answer}\n")
    assert page.lines[0][-1] == shown
    page.save()
    farmer.refresh_from_db()
    assert farmer.get_consent_display() == shown


@pytest.mark.parametrize(
    "row", ["Lan;0912345678;A1;yes", "Bà Lan;+84 912 345 678;A1;yes", "LAN;0911111111;A1;yes"]
)
def test_an_import_never_revives_someone_who_left(manager, plot, row):
    withdraw(make_farmer(plot), How.IN_PERSON)
    assert preview(manager, row).save().lines[0][-1] == "Left, so not imported"
    assert listed() == [("Lan", PHONE, ["A1"], "withdrawn")]


def test_nor_someone_who_was_erased_or_said_stop_before_being_listed(manager, plot):
    erase(make_farmer(plot), None)
    page = preview(manager, "Lan;0912345678;A1;yes\nMinh;0987654321;A1;yes\n")
    text_to_modem(make_modem(plot), "STOP", OTHER_PHONE)
    page.save().save()
    assert listed() == []


def test_a_new_number_replaces_the_old_one(manager, plot):
    make_farmer(plot)
    page = preview(manager, "Lan;0911111111;A1;\n")
    assert "Replaces 0912 345 678" in page.text
    page.save()
    assert listed() == [("Lan", "+84911111111", ["A1"], "given")]


@pytest.mark.parametrize(("answer", "names"), [("same", ["Lê Thị Lan"]), ("another", ["Lan", "Lê Thị Lan"])])
def test_a_known_number_under_another_name_is_asked_about(manager, plot, answer, names):
    make_farmer(plot)
    page = preview(manager, "Lê Thị Lan;0912345678;A1;yes\n")
    (question,) = page.save().open_questions
    assert "0912 345 678 is listed for Lan. Who is Lê Thị Lan?" in page.text
    page.choose({question: answer}).save()
    assert [farmer[0] for farmer in listed()] == names


@pytest.mark.parametrize(("answer", "codes"), [("drop", ["A2"]), ("keep", ["A1", "A2"])])
def test_a_corrected_plot_shows_what_becomes_of_the_old_one(manager, plot, answer, codes):
    make_farmer(plot)
    make_plot(plot.cooperative, "A2")
    page = preview(manager, "Lan;0912345678;A2;yes\n")
    assert page.open_questions == ["unlisted_plots"]
    assert page.choose(unlisted_plots=answer).lines[0][2] == ", ".join(codes)
    page.save()
    assert listed()[0][2] == codes


def test_an_old_list_names_but_does_not_overrule_someone_who_joined_by_text(manager, plot):
    make_plot(plot.cooperative, "A2")
    text_to_modem(make_modem(plot), "DK A1")
    preview(manager, "Lan;0912345678;A2;no\n").save()
    assert listed() == [("Lan", PHONE, ["A1", "A2"], "given")]


def test_a_list_does_not_move_a_farmers_own_consent_to_another_number(manager, plot):
    make_farmer(plot, how=How.POSTER)
    preview(manager, "Lan;0911111111;A1;no\n").save()
    assert listed() == [("Lan", PHONE, ["A1"], "given"), ("Lan", "+84911111111", ["A1"], "none")]


def test_undoing_puts_back_names_plots_hamlets_and_consent(manager, plot):
    make_farmer(plot)
    make_plot(plot.cooperative, "A2")
    before = listed()
    page = preview(
        manager, "LAN;0912345678;A2;no;Đông\nMinh;0987654321;A1;yes;đông\n", "name;phone;plot;consent;thôn\n"
    )
    page.choose(unlisted_plots="drop").save()
    assert [str(farmer.hamlet) for farmer in Farmer.objects.all()] == ["Đông", "Đông"]
    assert "The import is undone." in page.undo().text
    assert (listed(), Hamlet.objects.count()) == (before, 0)
    assert [event.given for event in Farmer.objects.get().consent_history.all()] == [True, False, True]


def test_undoing_keeps_a_later_stop_and_the_record_of_someone_who_was_texted(manager, plot):
    make_farmer(plot)
    page = preview(manager, "Lan;0912345678;A1;no\nMinh;0987654321;A1;yes\n").save()
    text_to_modem(make_modem(plot), "STOP")
    warn(Farmer.objects.get(name="Minh"))
    assert "changed or used since: 1." in page.undo().text
    assert [farmer.consent for farmer in Farmer.objects.all()] == [Consent.WITHDRAWN, Consent.NONE]


def test_erasure_leaves_nothing_for_an_undo_to_bring_back(manager, plot):
    farmer = make_farmer(plot)
    page = preview(manager, "Lan;0911111111;A1;\n").save()
    assert PHONE in str(list(ImportedRow.objects.values()))
    assert "Lan" not in str(vars(page.source))
    erase(Farmer.objects.get(pk=farmer.pk), None)
    assert not ImportedRow.objects.exists()


def test_erasure_discards_a_list_that_was_never_saved(manager, plot, django_capture_on_commit_callbacks):
    farmer = make_farmer(plot)
    source = preview(manager, "Lan;0911111111;A1;\n").source
    assert source.file.storage.exists(source.file.name)
    with django_capture_on_commit_callbacks(execute=True):
        erase(farmer, None)
    assert not source.file.storage.exists(source.file.name)
    assert not type(source).objects.exists()


def test_a_tick_for_everyone_spares_those_whom_the_list_marks_as_refusing(manager, plot):
    content = "name,phone,plots,opted out\nLan,0912345678,A1,\nMinh,0387654321,A1,x\n"
    Preview(manager, "farmers", content).choose(all_agreed="yes").save()
    assert dict(Farmer.objects.values_list("name", "consent")) == {"Lan": Consent.GIVEN, "Minh": Consent.NONE}
