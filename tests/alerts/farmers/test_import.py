import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from alerts.farmers.consent import withdraw
from alerts.farmers.erasure import erase
from alerts.models.farmers import Consent, Farmer, How
from tests.support.outbox import OTHER_PHONE, PHONE, make_farmer, make_modem, text_to_modem
from tests.support.world import logged_in, make_plot

HEADINGS = "name;phone;plots;consent\n"


def preview(member, content):
    file = SimpleUploadedFile("farmers.csv", content.encode())
    return logged_in(member).post(f"/c/{member.cooperative.slug}/farmers/import/", {"file": file})


def bring_in(member, content, **answers):
    answers.setdefault("listing", preview(member, content).context["form"]["listing"].value())
    url = f"/c/{member.cooperative.slug}/farmers/import/confirm/"
    return logged_in(member).post(url, answers, follow=True)


def listed():
    farmers = Farmer.objects.filter(erased_at=None)
    return [(f.name, f.phone, [plot.code for plot in f.plots.all()], f.consent) for f in farmers]


def test_the_preview_names_bad_rows_and_saves_nothing(manager, plot):
    page = preview(manager, HEADINGS + "Lan;0912345678;A1;yes\nMinh;0987654321;Z9;yes\n").text
    assert "Row 3: There is no plot “Z9”." in page
    assert "Import 1 farmer<" in page
    assert listed() == []


def test_an_import_records_consent_and_can_be_repeated(manager, plot):
    make_plot(plot.cooperative, "Đồng 2")
    for _ in range(2):
        page = bring_in(
            manager, HEADINGS + "Lan;0912345678;a1, dong 2;yes\nMinh;0987654321;A1;\n", note="Meeting"
        )
    assert "Farmers imported: 2, of whom 1 get warnings." in page.text
    assert listed() == [("Lan", PHONE, ["A1", "Đồng 2"], "given"), ("Minh", OTHER_PHONE, ["A1"], "none")]
    event = Farmer.objects.get(name="Lan").consent_history.get()
    assert (event.how, event.note, event.recorded_by) == (How.IMPORT, "Meeting", manager.user)


def test_a_farmer_with_no_plot_is_not_promised_warnings(manager, plot):
    content = "name;phone;land;consent\nLan;0912345678;A1;yes\n"
    assert "No plot, so no warnings" in preview(manager, content).text
    assert "Farmers imported: 1, of whom 0 get warnings." in bring_in(manager, content).text
    plot.farmers.add(Farmer.objects.get())
    assert "Gets warnings" in preview(manager, content).text


def test_codes_with_spaces_between_are_not_taken_for_one(manager, coop):
    for code in ("01", "02", "12", "7/3"):
        make_plot(coop, code)
    bring_in(manager, HEADINGS + "Lan;0912345678;1 2, 7/3;yes\n")
    assert listed()[0][2] == ["01", "02", "7/3"]


def test_without_a_consent_column_nobody_is_texted_unless_the_manager_vouches(manager, plot):
    bring_in(manager, "name;phone\nLan;0912345678\n")
    assert Farmer.objects.get().consent == Consent.NONE
    bring_in(manager, "name;phone\nLan;0912345678\n", all_agreed="on")
    assert Farmer.objects.get().consent == Consent.GIVEN


@pytest.mark.parametrize(
    "row", ["Lan;0912345678;A1;yes", "Bà Lan;+84 912 345 678;A1;yes", "LAN;0911111111;A1;yes"]
)
def test_an_import_never_revives_someone_who_left(manager, plot, row):
    withdraw(make_farmer(plot), How.IN_PERSON)
    assert "Left, so not imported" in preview(manager, HEADINGS + row).text
    bring_in(manager, HEADINGS + row)
    assert listed() == [("Lan", PHONE, ["A1"], "withdrawn")]


def test_nor_someone_who_was_erased_or_said_stop_before_being_listed(manager, plot):
    erase(make_farmer(plot), None)
    text_to_modem(make_modem(plot), "STOP", OTHER_PHONE)
    bring_in(manager, HEADINGS + "Lan;0912345678;A1;yes\nMinh;0987654321;A1;yes\n")
    assert listed() == []


def test_a_new_number_replaces_the_old_one_and_a_no_is_heeded(manager, plot):
    make_farmer(plot)
    make_farmer(plot, "Minh", OTHER_PHONE)
    content = HEADINGS + "Lan;0911111111;A1;\nMinh;0987654321;A1;no\n"
    assert "replaces 0912 345 678" in preview(manager, content).text
    bring_in(manager, content)
    assert listed() == [("Lan", "+84911111111", ["A1"], "given"), ("Minh", OTHER_PHONE, ["A1"], "withdrawn")]


def test_an_old_list_names_but_does_not_overrule_someone_who_joined_by_text(manager, plot):
    text_to_modem(make_modem(plot), "DK A1")
    bring_in(manager, HEADINGS + "Lan;0912345678;;no\n")
    assert listed() == [("Lan", PHONE, ["A1"], "given")]


def test_a_preview_serves_only_its_own_cooperative(manager, outsider):
    sealed = preview(outsider, "name;phone\nLan;0912345678\n").context["form"]["listing"].value()
    assert "nothing was saved" in bring_in(manager, "name;phone\nHoa;0987654321\n", listing=sealed).text
    assert listed() == []


def test_a_list_does_not_move_a_farmers_own_consent_to_another_number(manager, plot):
    make_farmer(plot, how=How.POSTER)
    bring_in(manager, HEADINGS + "Lan;0911111111;A1;no\n")
    assert listed() == [("Lan", PHONE, ["A1"], "given"), ("Lan", "+84911111111", ["A1"], "none")]
