import pytest

from tests.support.photos import add_photo
from tests.support.world import logged_in

DEEP = "[" * 100_000 + "]" * 100_000


@pytest.mark.parametrize(
    ("body", "status"), [(DEEP, 400), ("[" + "{}," * 2**20 + "{}]", 413)], ids=["deep", "wide"]
)
@pytest.mark.parametrize("path", ["node/heartbeat", "node/enrol"])
def test_json_that_unfolds_is_refused(client, node, path, body, status):
    headers = {"Authorization": f"Bearer {node.token}"}
    answer = client.post(f"/api/v1/{path}", body, "application/json", headers=headers)
    assert (answer.status_code, "detail" in answer.json()) == (status, True)


def test_so_is_json_in_a_form(manager, plot):
    for url in ("/c/dong-tam/plots/new/", add_photo(plot).get_absolute_url() + "review/"):
        answer = logged_in(manager).post(url, {"outline": DEEP, "boxes": DEEP})
        assert (answer.status_code, "nested too deeply" in answer.text) == (400, True)
