import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import get_language

from alerts.models.notices import Notice
from alerts.outbox.notices import notify_staff, unread_count
from tests.support.outbox import PHONE, send
from tests.support.smtp import text_of
from tests.support.world import logged_in, make_member, without_scope

pytestmark = pytest.mark.usefixtures("clock")


def notify(coop, key="silent:1", **options):
    options = {"subject": "Two nodes are silent", "body": "N1 <b>and</b> N2", **options}
    return without_scope(notify_staff, coop, key=key, **options)


def test_only_the_roles_asked_for_hear_of_it_and_only_once(coop, manager, outsider, smtp):
    technician = make_member(coop, "technician")
    for _ in range(2):
        notify(coop, roles=["technician", "admin"], url="/c/dong-tam/nodes/")
        send()

    (email,) = smtp.emails
    assert email["To"] == technician.user.email
    assert "http://127.0.0.1:8000/c/dong-tam/nodes/" in text_of(email)
    assert "N1 &lt;b&gt;and" in logged_in(technician).get("/c/dong-tam/notices/").text
    assert "Two nodes" not in logged_in(manager).get("/c/dong-tam/notices/").text


def test_each_reader_gets_their_own_language(coop, manager, admin):
    manager.user.language = ""
    manager.user.save()
    notices = notify(coop, subject=get_language)
    assert {notice.user: notice.subject for notice in notices} == {manager.user: "vi", admin.user: "en"}


def test_a_notice_can_go_by_text_and_skip_email(coop, manager, twilio, smtp):
    manager.user.phone = PHONE
    manager.user.save()
    notify(coop, text="Go and look", email=False)
    send()
    assert (twilio.texts_to(PHONE), smtp.emails) == (["Go and look"], [])


def test_someone_removed_since_is_not_emailed(coop, manager, smtp):
    notify(coop)
    manager.delete()
    send()
    assert smtp.emails == []


def test_an_email_carries_its_file_and_still_goes_if_the_file_is_lost(coop, manager, smtp):
    notify(coop, "kept", attachment=default_storage.save("reports/week.pdf", ContentFile(b"%PDF")))
    send()
    notify(coop, "lost", attachment="reports/lost.pdf")
    send()
    files = [[(f.get_filename(), f.get_content()) for f in email.iter_attachments()] for email in smtp.emails]
    assert files == [[("week.pdf", b"%PDF")], []]


def test_marking_read_spares_what_arrived_since_and_other_readers(coop, manager, admin):
    notify(coop)
    shown = Notice.objects.first().pk
    notify(coop, "silent:2")
    logged_in(manager).post("/c/dong-tam/notices/read/", {"newest": shown})
    assert (unread_count(manager), unread_count(admin)) == (1, 2)
