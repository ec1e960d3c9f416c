import re
import time
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
import time_machine
from click.testing import CliRunner
from django.apps import apps
from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from api.readers.tokens import issue
from farm.accounts.first_admin import setup_path
from farm.commands import password_link
from farm.models.cooperative import Cooperative
from farm.models.people import Invitation, KeyHolder, Member, User
from farm.models.site import Site
from tests.support.world import PASSWORD, Visitor, logged_in, make_member

PEOPLE = "/c/dong-tam/people/"
NEW_ACCOUNT = {"username": "hoa", "password1": PASSWORD, "password2": PASSWORD}
JOINING = {"old_password": PASSWORD, "new_password1": "egrets-at-dawn", "new_password2": "egrets-at-dawn"}


def link_in(text):
    return re.search(r"http://127.0.0.1:8000(/(invitation|password)/[\w/-]+)", text)[1]


def log_in(username, password=PASSWORD, address="127.0.0.1"):
    return Visitor().post("/login/", {"username": username, "password": password}, REMOTE_ADDR=address)


def invite(admin, role="scout", email=""):
    return logged_in(admin).post(f"{PEOPLE}invite/", {"name": "Hoa", "role": role, "email": email}).text


def set_password(link):
    """Whether the link worked."""
    visitor = Visitor()
    opened = visitor.get(link)
    if opened.status_code != 302:
        return False
    return (
        visitor.post(opened.url, {"new_password1": "herons-at-dusk", "new_password2": "herons-at-dusk"}).url
        == "/login/"
    )


def test_only_the_consoles_link_creates_the_first_admin_and_only_once(db, client):
    assert "paddywatch serve" in client.get("/login/", follow=True).text
    for path in ("/setup/", "/setup/?code=guess"):
        assert client.post(path, NEW_ACCOUNT).status_code == 403
    assert not User.objects.exists()

    client.post(setup_path(), NEW_ACCOUNT)
    Visitor().post(setup_path(), NEW_ACCOUNT | {"username": "second"})
    assert list(User.objects.values_list("username", "is_superuser")) == [("hoa", True)]


def test_only_the_sites_admin_founds_cooperatives_and_each_gets_its_own_address(admin):
    details = {"name": "Đồng Tâm", "time_zone": "Asia/Manila", "phone_region": "PH", "language": "en"}
    assert logged_in(admin).post("/cooperatives/new/", details).status_code == 403

    User.objects.update(is_superuser=True)
    preselected = re.findall(r'value="([^"]*)" selected', logged_in(admin).get("/cooperatives/new/").text)
    assert preselected == ["Asia/Ho_Chi_Minh", "VN", "vi"]
    page = logged_in(admin).post("/cooperatives/new/", details, follow=True)
    assert page.request["PATH_INFO"] == "/c/dong-tam-2/"
    assert 'href="/c/dong-tam/"' in page.text


def test_five_wrong_passwords_lock_that_name_at_that_address_for_a_while(manager):
    name = manager.user.username
    for spelling in (name, name.upper(), name.title(), name, name):
        log_in(spelling, "wrong")

    assert log_in(name).status_code == 429
    assert log_in(name, address="127.0.0.2").status_code == 302
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert log_in(name.title()).status_code == 302


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(time, "sleep", (found := []).append)
    return found


def test_many_addresses_against_one_name_are_slowed_but_its_owner_gets_in(manager, pauses):
    name, usual = manager.user.username, Visitor()
    usual.post("/login/", {"username": name, "password": PASSWORD})
    for number in range(17):
        log_in(name, "wrong", f"203.0.113.{number}")
    assert pauses == [3, 3]
    for _ in range(5):
        log_in(name, "wrong")
    pauses.clear()

    assert usual.post("/login/", {"username": name, "password": PASSWORD}).status_code == 302
    assert not pauses
    assert log_in(name, address="198.51.100.1").status_code == 302
    assert pauses


def test_one_network_against_many_names_is_slowed_and_nobody_else_is(manager, pauses):
    for number in range(16):
        log_in(f"name{number}", "wrong", f"2001:db8::{number}")
    assert log_in(manager.user.username).status_code == 302
    assert pauses == [3]


def test_a_removed_admin_loses_the_accounts_that_they_kept(coop, admin, manager, client):
    leaving, puppet = make_member(coop, "admin", "leaving"), Visitor()
    puppet.post(link_in(invite(leaving, "admin")), NEW_ACCOUNT | {"email": "leaving@example.org"})
    kept = Member.objects.get(user__username="hoa")
    token = {"Authorization": f"Bearer {issue(kept, 'mine')}"}
    logged_in(kept).post(f"{PEOPLE}{manager.pk}/password/")
    spare = link_in(invite(kept))
    visitor = logged_in(admin)
    assert visitor.get(f"{PEOPLE}check/").context["rows"] == []

    page = visitor.post(f"{PEOPLE}{leaving.pk}/remove/", follow=True)
    assert [row[0] for row in page.context["rows"]] == [kept, manager]
    link = link_in(visitor.post(f"{PEOPLE}{kept.pk}/reset/").text)

    assert puppet.get(PEOPLE).status_code == 302
    assert log_in("hoa").status_code == 200
    assert client.get("/api/v1/plots", headers=token).status_code == 401
    assert client.get(spare).status_code == 404
    assert User.objects.get(username="hoa").email == ""
    assert set_password(link)
    assert "may still hold 1 account" in visitor.get(PEOPLE).text
    visitor.post(f"{PEOPLE}{manager.pk}/reset/", {"keep": ""})
    assert "may still hold" not in visitor.get(PEOPLE).text
    assert log_in(manager.user.username).status_code == 302


def test_a_demoted_admins_accounts_are_listed_but_none_of_another_cooperative_is_reset(coop, admin, outsider):
    leaving = make_member(coop, "admin", "leaving")
    logged_in(outsider).post(link_in(invite(leaving)), JOINING)
    guest = Member.objects.get(user=outsider.user)
    page = logged_in(admin).post(f"{PEOPLE}{leaving.pk}/", {"role": "viewer"}, follow=True)
    assert page.context["rows"] == [(guest, [leaving.user], False)]
    logged_in(admin).post(f"{PEOPLE}{guest.pk}/reset/")
    assert log_in(outsider.user.username, "egrets-at-dawn").status_code == 302


def test_an_invitation_link_makes_one_account_with_no_email(admin, client):
    link = link_in(invite(admin))
    assert link.split("/")[2] not in Invitation.objects.get().token_digest

    assert client.post(link, NEW_ACCOUNT).url == "/c/dong-tam/"
    assert client.get("/c/dong-tam/plots/").status_code == 200
    assert Member.objects.get(user__username="hoa").role == "scout"
    assert Visitor().post(link, NEW_ACCOUNT | {"username": "again"}).status_code == 404


def test_a_member_of_one_cooperative_can_join_another_in_another_role(admin, outsider):
    visitor = logged_in(outsider)
    visitor.post(
        link_in(invite(admin, "viewer")), JOINING | {"email": "o@example.org", "phone": "0912345678"}
    )
    assert User.objects.filter(email="o@example.org", phone="+84912345678").get() == outsider.user
    assert visitor.get("/c/dong-tam/plots/").status_code == 200
    assert visitor.get(PEOPLE).status_code == 403
    assert visitor.get("/c/tan-lap/people/").status_code == 200


def test_an_admin_who_tries_a_link_neither_spends_it_nor_loses_their_role(admin):
    link = link_in(invite(admin))
    logged_in(admin).post(link)
    assert Member.objects.get().role == "admin"
    assert Visitor().get(link).status_code == 200


def test_an_invitation_ends_by_age_by_withdrawal_or_with_its_senders_role(admin, coop, client):
    second = make_member(coop, "admin", "second")
    old, withdrawn, orphaned = (link_in(invite(sender)) for sender in (admin, admin, second))
    logged_in(admin).post(f"{PEOPLE}invitations/{Invitation.objects.order_by('pk')[1].pk}/withdraw/")
    logged_in(admin).post(f"{PEOPLE}{second.pk}/", {"role": "viewer"})

    assert [client.get(link).status_code for link in (old, withdrawn, orphaned)] == [200, 404, 404]
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert client.get(old).status_code == 404


def test_an_invitation_is_emailed_only_where_email_is_set_up(admin, settings, mailoutbox):
    assert "could not be sent" in invite(admin, email="hoa@example.org")
    settings.EMAIL_CONFIGURED = True
    page = invite(admin, email="hoa@example.org")
    assert [(email.to, link_in(email.body)) for email in mailoutbox] == [(["hoa@example.org"], link_in(page))]


def test_the_demo_emails_no_invitation(admin, settings, mailoutbox):
    settings.EMAIL_CONFIGURED = True
    Site.objects.create(id=1, is_demo=True)
    assert "could not be sent" in invite(admin, email="hoa@example.org")
    assert mailoutbox == []


def test_the_last_admin_can_neither_leave_nor_step_down(admin, outsider):
    visitor = logged_in(admin)
    assert "needs an admin" in visitor.post(f"{PEOPLE}{admin.pk}/", {"role": "viewer"}).text
    assert "needs an admin" in visitor.post(f"{PEOPLE}{admin.pk}/remove/", follow=True).text
    assert Member.objects.get().role == "admin"


def test_a_removed_member_loses_access_at_once(admin, manager):
    visitor = logged_in(manager)
    logged_in(admin).post(f"{PEOPLE}{manager.pk}/remove/")
    assert visitor.get("/c/dong-tam/plots/").status_code == 404


def test_a_forgotten_password_is_reset_once_by_email_which_lifts_a_lockout(
    manager, client, settings, mailoutbox
):
    settings.EMAIL_CONFIGURED = True
    for _ in range(5):
        log_in(manager.user.username, "wrong")
    for address in (manager.user.email.upper(), manager.user.email, "nobody@example.org"):
        assert (
            "If an account has this address"
            in client.post("/password/", {"email": address}, follow=True).text
        )

    (email,) = mailoutbox
    assert set_password(link_in(email.body))
    assert not set_password(link_in(email.body))
    assert log_in(manager.user.username, "herons-at-dusk").status_code == 302


def test_an_admins_password_link_never_opens_another_cooperative(admin, manager, other_coop):
    def ask():
        return logged_in(admin).post(f"{PEOPLE}{manager.pk}/password/", follow=True).text

    assert set_password(link_in(ask()))
    kept = link_in(ask())
    Member.objects.create(cooperative=other_coop, user=manager.user, role="admin")

    assert "rights outside your cooperatives" in ask()
    assert not set_password(kept)


def test_whoever_held_an_account_loses_every_way_in_when_it_joins_another_cooperative(
    admin, outsider, settings, mailoutbox
):
    settings.EMAIL_CONFIGURED = True
    name = outsider.user.username
    earlier = log_in(name).client
    earlier.post("/account/", {"email": "earlier@example.org", "phone": "0912345678"})
    Visitor().post("/password/", {"email": "earlier@example.org"})
    kept = link_in(mailoutbox.pop().body)
    cache.clear()

    page = log_in(name).client.post(link_in(invite(admin, "manager")), JOINING, follow=True)

    assert page.request["PATH_INFO"] == "/c/dong-tam/"
    assert "Notices no longer go to your old email" in page.text
    assert earlier.get("/c/dong-tam/plots/").url.startswith("/login/")
    assert log_in(name).status_code == 200
    assert not set_password(kept)
    Visitor().post("/password/", {"email": "earlier@example.org"})
    assert mailoutbox == []
    assert User.objects.values_list("email", "phone").get(username=name) == ("", "")
    assert log_in(name, "egrets-at-dawn").status_code == 302


@pytest.mark.parametrize(
    "change",
    [
        {"new_password1": PASSWORD, "new_password2": PASSWORD},
        {"old_password": "wrong"},
        {"new_password1": ""},
    ],
)
def test_joining_needs_the_old_password_and_a_different_new_one(admin, outsider, change):
    link, visitor = link_in(invite(admin, email="inviter@example.org")), logged_in(outsider)
    assert "@example.org" not in visitor.get(link).text
    assert visitor.post(link, JOINING | change).status_code == 200
    assert not Member.objects.filter(user=outsider.user).exists()


@pytest.mark.parametrize(
    ("page", "data"), [("/account/", {"email": "late@example.org"}), ("/account/password/", JOINING)]
)
def test_a_request_under_way_cannot_undo_a_new_password(manager, page, data):
    visitor, changed = logged_in(manager), []

    def change_after_the_first_read(execute, sql, *arguments):
        if changed == [False]:
            changed[0] = True
            User.objects.update(password="newer")
        elif not changed and 'FROM "farm_user"' in sql:
            changed.append(False)
        return execute(sql, *arguments)

    with connection.execute_wrapper(change_after_the_first_read):
        assert visitor.post(page, data).status_code == 403
    assert User.objects.get().email == manager.user.email
    assert log_in(manager.user.username, "egrets-at-dawn").status_code == 200


def test_an_admins_password_link_is_logged_in_each_of_the_persons_cooperatives(admin, manager, outsider):
    for member in (admin, manager):
        Member.objects.create(cooperative=outsider.cooperative, user=member.user, role=member.role)
    logged_in(admin).post(f"{PEOPLE}{manager.pk}/password/")
    assert "Made a new-password link" in logged_in(admin).get("/c/dong-tam/changes/").text
    assert "Made a new-password link" in logged_in(outsider).get("/c/tan-lap/changes/").text


@pytest.mark.parametrize(("page", "data"), [("", {"role": "viewer"}), ("remove/", {})])
def test_a_former_admin_cannot_come_back_through_a_kept_password_link(admin, coop, page, data):
    leaving = make_member(coop, "admin", "second")
    third = make_member(coop, "admin", "third")
    kept = link_in(logged_in(leaving).post(f"{PEOPLE}{admin.pk}/password/").text)
    logged_in(third).post(f"{PEOPLE}{leaving.pk}/{page}", data)
    assert not set_password(kept)


def test_an_admin_cannot_reset_the_sites_admin_but_the_console_can(admin, manager):
    User.objects.filter(pk=manager.user_id).update(is_superuser=True)
    assert "rights outside" in logged_in(admin).post(f"{PEOPLE}{manager.pk}/password/", follow=True).text
    assert set_password(link_in(CliRunner().invoke(password_link, [manager.user.username]).output))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("0912", "not a phone number"),
        ("0912 345 ABC", "not a phone number"),
        ("024 3825 1234", "not a mobile"),
    ],
)
def test_ones_own_number_must_be_able_to_receive_texts(manager, written, cause):
    assert cause in logged_in(manager).post("/account/", {"phone": written}).text
    assert User.objects.get().phone == ""


def test_a_chosen_language_follows_the_user_to_another_browser(manager):
    visitor = logged_in(manager)
    visitor.post("/account/", {"language": "vi", "phone": "0912 345 678"})
    assert User.objects.get().phone == "+84912345678"
    assert '<html lang="vi">' in log_in(manager.user.username).client.get("/account/").text


@pytest.mark.parametrize(("days", "kept"), [(90, 90), (0, 365)])
def test_the_settings_state_the_retention_rule_and_log_who_changed_it(admin, coop, days, kept):
    visitor = logged_in(admin)
    details = {"name": coop.name, "time_zone": coop.time_zone, "phone_region": "VN", "language": "vi"}
    page = visitor.post("/c/dong-tam/settings/", details | {"keep_pixels_days": days}, follow=True)

    assert f"deleted {kept} days after" in page.text
    assert Cooperative.objects.get().keep_pixels_days == kept
    log = visitor.get("/c/dong-tam/changes/", {"who": admin.user.username}).text
    assert ("keep photo files from 365 to" in log) == (days == kept)


def test_links_made_before_holders_were_recorded_are_found_in_the_change_log(coop, admin, manager):
    leaving, bystander = make_member(coop, "admin", "leaving"), make_member(coop, "scout")
    Visitor().post(link_in(invite(leaving)), NEW_ACCOUNT)
    logged_in(leaving).post(f"{PEOPLE}{manager.pk}/password/")
    recorded = set(KeyHolder.objects.values_list("account", "holder"))
    KeyHolder.objects.all().delete()

    migration = import_module("farm.migrations.0006_key_holders_and_clock")
    migration.read_the_change_log(apps, SimpleNamespace(connection=connection))

    assert set(KeyHolder.objects.values_list("account", "holder")) == recorded
    assert len(recorded) == 2
    assert not KeyHolder.objects.filter(account=bystander.user).exists()
