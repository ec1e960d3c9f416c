"""The guard is tried on loopback stand-ins, and otherwise by its pure rule, which opens no connection."""

from ipaddress import ip_address

import pytest

from alerts.channels.addresses import choose, reaches_us
from alerts.channels.causes import Cause, SendError
from alerts.models.notices import Notice
from alerts.models.routes import Route
from tests.support.outbox import make_farmer, send, status, warn
from tests.support.providers import StandIn
from tests.support.world import logged_in, make_member

PUBLIC = "93.184.215.14"


def verdict(*addresses, allowed="", encrypted=True):
    try:
        return str(choose(list(map(ip_address, addresses)), 8080, allowed, encrypted=encrypted))
    except SendError as error:
        return error.cause


def test_only_public_addresses_pass_by_themselves():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.20 100.64.0.1 ::1 fd00::1 fec0::1"
    wrapped = "::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1 ::7f00:1"
    assert {verdict(address) for address in f"{private} {wrapped}".split()} == {Cause.PRIVATE}
    assert verdict(PUBLIC, "10.0.0.1") == Cause.PRIVATE
    assert (verdict(PUBLIC), verdict(PUBLIC, encrypted=False)) == (PUBLIC, Cause.FORBIDDEN)


def test_an_allowance_is_for_one_address_and_port_and_never_for_a_link_local_one():
    assert verdict("192.168.1.20", allowed="192.168.1.20:8080", encrypted=False) == "192.168.1.20"
    assert verdict("192.168.1.20", allowed="192.168.1.20:80") == Cause.PRIVATE
    assert verdict("192.168.1.21", allowed="192.168.1.20:8080") == Cause.PRIVATE
    for address in ("169.254.7.7", "0.0.0.0", "224.0.0.1"):
        assert verdict(address, allowed=f"{address}:8080") == Cause.FORBIDDEN
    assert verdict("fe80::1") == verdict("::ffff:169.254.7.7") == Cause.FORBIDDEN


def test_a_provider_gets_only_a_callback_address_that_it_can_reach(settings):
    for host in (
        "127.0.0.1",
        "localhost",
        "192.168.1.5",
        "100.64.0.9",
        "office-pc",
        "rice.local",
        "a_b.example.org",
    ):
        settings.PUBLIC_URL = f"https://{host}"
        assert not reaches_us("https://provider.example"), host
    settings.PUBLIC_URL = "https://rice.example.org"
    assert reaches_us("https://provider.example")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_nothing_reaches_a_private_address_until_the_operator_allows_it(plot, phone, desk, clock, host):
    desk.save("android", phone.form, address=phone.url.replace("127.0.0.1", host))
    message = warn(make_farmer(plot))
    send()
    assert (phone.calls, status(message)) == ([], "not sent: its route has a fault")
    assert "must allow it" in Notice.objects.get().body
    assert phone.address not in desk.page + Notice.objects.get().body

    mere_admin = logged_in(make_member(plot.cooperative, "admin", "second"))
    assert (
        mere_admin.post("/addresses/", {"route": Route.objects.get().pk, "allow": phone.address}).status_code
        == 403
    )
    desk.allow()
    send()
    assert status(message) == "sent"

    desk.client.post("/addresses/", {"route": Route.objects.get().pk, "allow": ""})
    calls = len(phone.calls)
    warn(message.farmer, "another")
    send()
    assert len(phone.calls) == calls


def test_an_allowance_serves_one_cooperative(android, desk_of, outsider):
    calls = len(android.calls)
    desk_of(outsider).save("android", android.form)
    assert len(android.calls) == calls


def test_a_redirect_is_not_followed(phone, desk):
    class Signpost(StandIn):
        def serve(self, request):
            return 307, {}, ("Location", phone.url + request.path)

    with Signpost() as signpost:
        desk.save("android", phone.form, address=signpost.address)
        desk.allow()
    assert (len(signpost.calls), phone.calls) == (1, [])
    assert "Something else answers" in desk.page


def test_a_cooperatives_own_mail_server_is_under_the_same_guard(plot, smtp, desk, settings, clock):
    settings.EMAIL_CONFIGURED = False
    desk.save(
        "email", {"host": "127.0.0.1", "port": smtp.port, "security": "none", "sender": "htx@example.org"}
    )
    warn(make_farmer(plot, phone="", email="lan@example.org"))
    send()
    assert smtp.emails == []
    desk.allow()
    send()
    assert smtp.emails_to("lan@example.org")[0]["From"] == "htx@example.org"
