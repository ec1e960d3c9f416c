import re
from datetime import timedelta

import pytest

from api.models import ReaderToken
from api.readers.tokens import issue
from tests.support.history import outbreak_on, photographed, plot_at, visited
from tests.support.outbox import PHONE, clock, make_farmer, warn  # noqa: F401
from tests.support.world import Visitor, logged_in, make_member, make_node

pytestmark = pytest.mark.usefixtures("clock")
LISTS = ["plots", "daily-totals", "findings", "outbreaks", "visits", "messages", "nodes"]
TOKENS = "/c/dong-tam/tokens/"


def reader(secret):
    return Visitor(headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def api(manager):
    return reader(issue(manager, "test"))


@pytest.fixture
def history(coop, plot):
    other = plot_at(coop, "A2", 200)
    photographed(plot, "leaf_blast", "clear", days_ago=5, node=make_node(plot))
    photographed(other, "clear")
    outbreak = outbreak_on(plot, days_ago=5)
    outbreak_on(other, "brown_spot", days_ago=20, closed_days_ago=10)
    visited(plot, 3, outbreak=outbreak)
    warn(make_farmer(plot), outbreak=outbreak)


def test_a_token_is_shown_once_and_works_until_revoked(manager):
    site = logged_in(manager)
    secret = re.search(r'id="secret">(\w+)<', site.post(TOKENS, {"name": "District office"}).text)[1]
    token = ReaderToken.objects.get()
    assert secret not in site.get(TOKENS).text + str(vars(token))
    assert reader(secret).get("/api/v1/summary").json()["cooperative"] == "HTX Đồng Tâm"
    assert "Last used on 10 Mar 2026" in site.get(TOKENS).text
    site.post(f"{TOKENS}{token.pk}/revoke/")
    assert reader(secret).get("/api/v1/summary").status_code == 401


def test_only_its_owner_or_an_admin_revokes_a_token(coop, admin, manager, api):
    revoke = f"{TOKENS}{ReaderToken.objects.get().pk}/revoke/"
    assert logged_in(make_member(coop, "viewer")).post(revoke).status_code == 404
    assert api.get("/api/v1/plots").status_code == 200
    logged_in(admin).post(revoke)
    assert api.get("/api/v1/plots").status_code == 401


def test_a_token_follows_its_members_role_and_ends_with_the_membership(manager, api):
    assert api.get("/api/v1/messages").status_code == 200
    manager.role = "viewer"
    manager.save()
    assert [api.get(f"/api/v1/{name}").status_code for name in ("messages", "plots")] == [403, 200]
    manager.delete()
    assert api.get("/api/v1/plots").status_code == 401


def test_a_disabled_users_token_is_refused(manager, api):
    manager.user.is_active = False
    manager.user.save()
    assert api.get("/api/v1/plots").status_code == 401


def test_a_token_only_reads_and_a_nodes_token_does_not(api, node):
    assert api.post("/api/v1/plots").status_code == 405
    assert reader(node.token).get("/api/v1/plots").status_code == 401


def test_lists_hold_one_cooperatives_rows_and_no_farmers_details(api, outsider, other_coop, history):
    stranger = reader(issue(outsider, "theirs"))
    for name in LISTS:
        response = api.get(f"/api/v1/{name}")
        assert response.json()["results"], name
        assert PHONE[3:] not in response.text
        assert "Lan" not in response.text
        assert stranger.get(f"/api/v1/{name}").json()["results"] == [], name


@pytest.mark.parametrize(
    ("query", "plots"),
    [
        ("plots?code=A2", ["A2"]),
        ("plots?archived=true", []),
        ("daily-totals?start=2026-03-06", ["A2"]),
        ("daily-totals?end=2026-03-05", ["A1"]),
        ("findings?condition=leaf_blast", ["A1"]),
        ("findings?verdict=clear", ["A1", "A2"]),
        ("outbreaks?open=true", ["A1"]),
        ("outbreaks?condition=brown_spot", ["A2"]),
        ("outbreaks?start=2026-02-25&end=2026-02-26", ["A2"]),
        ("visits?kind=treatment", []),
    ],
)
def test_filters_narrow_a_list(api, history, query, plots):
    assert [row.get("code") or row["plot"] for row in api.get(f"/api/v1/{query}").json()["results"]] == plots


def test_paging_gives_every_row_once(api, coop):
    codes = [plot_at(coop, f"P{n}", 200 * n).code for n in range(5)]
    address, pages = "/api/v1/plots?limit=2", []
    while address:
        page = api.get(address).json()
        address = page["next"]
        pages.append([row["code"] for row in page["results"]])
    assert pages == [codes[:2], codes[2:4], codes[4:]]


def test_the_api_gives_the_reports_figures(api, coop, history):
    summary = api.get("/api/v1/summary", {"start": coop.today() - timedelta(days=6)}).json()
    assert summary["affected"] == {"outbreaks": 1, "plots": 1, "hectares": 1, "confirmed_hectares": 0}
    assert summary["response_times"]["days_to_visit"] == {"median": 2, "answered": 1, "of": 1}
    assert (summary["photos"]["usable"], summary["texts_to_farmers"]["waiting"]) == (3, 1)
    assert [plot["state"] for plot in api.get("/api/v1/plots").json()["results"]] == ["outbreak", "clear"]
    outbreak = api.get("/api/v1/outbreaks").json()["results"][0]
    assert (outbreak["days_to_visit"], outbreak["hours_to_text"]) == (2, None)
    assert outbreak["opened_at"].endswith("+07:00")


@pytest.mark.parametrize(
    "query",
    [
        "summary?start=soon",
        "nodes?end=9999-12-31",
        "outbreaks?start=0001-01-01",
        f"visits?plot={10**30}",
        "findings?condition=rust",
        "plots?cursor=cD14",
    ],
)
def test_a_bad_parameter_is_named(api, query):
    response = api.get(f"/api/v1/{query}")
    assert (response.status_code, list(response.json())) == (400, [re.search(r"\?(\w+)", query)[1]])


def test_the_schema_describes_the_filters(db, client):
    paths = client.get("/api/v1/schema", {"format": "json"}).json()["paths"]
    outbreaks = paths["/api/v1/outbreaks"]["get"]
    assert {"start", "plot", "cursor", "limit"} <= {
        parameter["name"] for parameter in outbreaks["parameters"]
    }
    assert outbreaks["security"] == [{"personalToken": []}]
