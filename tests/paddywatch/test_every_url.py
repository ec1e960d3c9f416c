"""Every URL in the URLconf, against a stranger, another cooperative and each role.

Who may do what is stated here, apart from the views. A new page is for managers and admins until listed.
"""

import re
from contextlib import contextmanager
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.utils import timezone

from alerts.models.farmers import IncomingText
from alerts.models.messages import Message
from alerts.models.outbreaks import Visit
from alerts.models.sendings import Errand, Repeat
from api.models import ReaderToken
from api.readers.tokens import issue
from detection.models import ModelVersion
from farm.access import working_for
from farm.imports import running
from farm.models.land import Hamlet
from farm.models.people import Invitation, Role
from surveys.models import OwnProblem
from surveys.treatments import record_treatment
from tests.support import plotfiles, world
from tests.support.outbreaks import PHONE, break_out, farmer_of, warned
from tests.support.photos import add_photo
from tests.support.surveys import count
from tests.support.urls import URLS, matches, url_of

EVERYONE, MANAGERS = set(Role.values), {"admin", "manager"}
ALLOWED = [
    (MANAGERS, "routes:doubts"),
    (
        {"admin"},
        "routes:* "
        "health resume-sending confirm-clock "
        "farm:settings farm:people farm:invite farm:withdraw farm:member* "
        "farm:open-meteo detection:*model* detection:classes detection:compare detection:activate "
        "detection:roll-back detection:reanalyse detection:learn",
    ),
    (
        EVERYONE,
        "surveys:list surveys:detail surveys:thresholds surveys:tasks surveys:treatments surveys:treatment "
        "surveys:spray-record surveys:hamlets surveys:report* "
        "dashboard:* guide:* farm:plots farm:export farm:weather fleet:nodes fleet:node "
        "outbreaks:list outbreaks:detail outbreaks:epidemic outbox:notices* detection:photo detection:photos "
        "detection:thumbnail detection:picture",
    ),
    (
        MANAGERS | {"scout"},
        "surveys:enter surveys:new-treatment "
        "scout:open api-scouts:* outbreaks:visit outbreaks:outbreak-visit detection:upload*",
    ),
    (MANAGERS, "fleet:trust* fleet:held fleet:undo"),
    (MANAGERS | {"technician"}, "fleet:*"),
]
# They hold no cooperative's data, or check a code or signature of their own, which their own tests try.
PUBLIC = (
    "favicon healthz metrics schema set_language farm:setup farm:login farm:logout farm:forgotten-password "
    "farm:new-password farm:invitation farmers:code farmers:join farmers:leave hooks:* "
    "outbreaks:warning* api-nodes:enrol scout:app scout:manifest scout:service-worker scout:inference"
)
SECRETS = ("Secret plot", "Secret node", "Đồng Tâm", PHONE[3:])
OF_A_COOPERATIVE = [name for name, arguments in URLS.items() if "coop" in arguments]


@pytest.fixture
def things(coop, admin):
    """One of everything that a URL can name."""
    plot = world.make_plot(coop, "Secret plot")
    node, farmer = world.make_node(plot, "Secret node"), farmer_of(plot)
    outbreak = warned(break_out(plot))
    own = {"cooperative": coop}
    issue(admin, "mine")
    invitation = {"invited_by": admin, "expires_at": timezone.now(), "token_digest": "a"}
    model = {"uploaded_by": admin.user, "size": 1, "classes": [["blast", "leaf_blast"]]}
    return {
        "coop": coop.slug,
        "plot_id": plot.pk,
        "field_id": plot.field_id,
        "node_id": node.pk,
        "farmer_id": farmer.pk,
        "outbreak_id": outbreak.pk,
        "decision_id": outbreak.decisions.get().pk,
        "sending_id": outbreak.addressees.get().sending_id,
        "repeat_id": Repeat.objects.create(**own, user=admin.user).pk,
        "errand_id": Errand.objects.create(**own, user=admin.user, request={}, back="/").pk,
        "photo_uuid": add_photo(plot, "leaf_blast", node=node).uuid,
        "message_id": Message.objects.filter(farmer=farmer).first().pk,
        "visit_id": Visit.objects.create(**own, plot=plot, on=coop.today(), condition="brown_spot").pk,
        "member_id": world.make_member(coop, "viewer", "another").pk,
        "invitation_id": Invitation.objects.create(**own, **invitation).pk,
        "kind": "plots",
        "import_id": running.begin(
            admin, "plots", ContentFile(plotfiles.geojson({"B": plotfiles.square()}), name="a.geojson")
        ).pk,
        "version_id": ModelVersion.objects.create(**own, **model).pk,
        "token_id": ReaderToken.objects.get().pk,
        "survey_id": count(admin, plot, 30).pk,
        "treatment_id": record_treatment(admin, [plot], "leaf_blast", coop.today(), product="X")[0].pk,
        "problem_id": OwnProblem.objects.create(**own, name="Thrips").pk,
        "hamlet_id": Hamlet.objects.create(**own, name="Thôn 1").pk,
        "unit": "percent",
        "condition": "leaf_blast",
        "sha256": "0" * 64,
        "token": "guess",
        "channel": "esms",
        "incoming_id": IncomingText.objects.create(**own, sender=PHONE, received_at=timezone.now()).pk,
        "uidb64": "MQ",
        **dict.fromkeys(("record_uuid", "request_uuid", "attempt_uuid", "lease_uuid", "text_uuid"), uuid4()),
    }


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def answers(client, url, **headers):
    """By method. Whatever a request changes is undone."""
    found = {}
    for method in ("get", "post", "put"):
        with undone():
            found[method] = getattr(client, method)(url, headers=headers)
    return found


def body(response):
    return response.getvalue().decode(errors="replace")


def turned_away(response):
    to_login = response.status_code == 302 and response.url.startswith("/login/")
    return to_login or response.status_code in (401, 403, 404, 405)


def test_a_stranger_is_turned_away_from_all_but_the_public_pages(client, things):
    for name in URLS:
        for method, response in answers(client, url_of(name, things)).items():
            assert response.status_code < 500, (name, method)
            assert matches(name, PUBLIC) or turned_away(response), (name, method)
            assert not any(secret in body(response) for secret in SECRETS), (name, method)


def test_another_cooperative_reaches_nothing_by_our_address_or_by_its_own(things, outsider, other_coop):
    with working_for(other_coop):
        tokens = [world.make_node(world.make_plot(other_coop)).token, issue(outsider, "theirs")]
    for name, arguments in URLS.items():
        client = world.logged_in(outsider)
        for method, response in answers(client, url_of(name, things)).items():
            assert "coop" not in arguments or turned_away(response), (name, method)
        url = url_of(name, things | {"coop": other_coop.slug})
        names_our_object = any(argument.endswith(("_id", "photo_uuid")) for argument in arguments)
        for token in tokens if name.startswith("api-") else [""]:
            for method, response in answers(client, url, Authorization=f"Bearer {token}").items():
                assert not any(secret in body(response) for secret in SECRETS), (name, method)
                # A PUT makes a photo of the caller's own, and these have no body.
                assert not names_our_object or turned_away(response) or method == "put", (name, method)


@pytest.mark.parametrize("role", Role.values)
def test_each_role_opens_its_own_pages_and_no_others(coop, things, role):
    member = world.make_member(coop, role, "visitor")
    member.user.is_superuser = True  # which must add nothing but the switch for sending
    member.user.save()
    client = world.logged_in(member)
    for name in OF_A_COOPERATIVE:
        allowed = next((roles for roles, patterns in ALLOWED if matches(name, patterns)), MANAGERS)
        found = answers(client, url_of(name, things))
        assert all(response.status_code < 500 for response in found.values()), name
        if role in allowed:
            assert any(response.status_code not in (403, 405) for response in found.values()), name
        else:
            assert {response.status_code for response in found.values()} <= {403, 405}, name
        if role not in MANAGERS:
            assert PHONE[3:] not in re.sub(r"[ .]", "", body(found["get"])), name


def test_no_page_changes_anything_on_a_get_or_loosens_the_content_security_policy(admin, things):
    client, statements = world.logged_in(admin), []

    def noted(execute, sql, *rest):  # Django's own log has no text for a statement that PostgreSQL prepared
        statements.append(sql)
        return execute(sql, *rest)

    for name in URLS:
        with connection.execute_wrapper(noted):
            response = client.get(url_of(name, things))
        assert [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))] == [], name
        assert "default-src 'self'" in response["Content-Security-Policy"], name
        assert "'unsafe-" not in response["Content-Security-Policy"], name
        if response.get("Content-Type", "").startswith("text/html"):
            assert not re.search(r"<[^>]*\s(style|on[a-z]+)=", body(response)), name
