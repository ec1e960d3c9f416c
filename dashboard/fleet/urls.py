from django.urls import URLPattern, URLResolver, include, path

from dashboard.fleet import listing, node, registering, reports

app_name = "fleet"

one_node = [
    path("", node.detail, name="node"),
    path("edit/", node.edit, name="edit"),
    path("move/", node.move, name="move"),
    path("tests/", node.tests, name="tests"),
    path("test-shot/", node.test_shot, name="test-shot"),
    path("test-text/", node.test_text, name="test-text"),
    path("pause/", node.pause, name="pause"),
    path("retire/", registering.retire, name="retire"),
    path("replace/", registering.replace, name="replace"),
    path("roll-token/", registering.roll_token, name="roll-token"),
    path("revoke-token/", registering.revoke_token, name="revoke-token"),
    path("trust/", registering.trust, name="trust"),
    path("undo/", reports.undo, name="undo"),
]
fleet: list[URLPattern | URLResolver] = [
    path("", listing.nodes, name="nodes"),
    path("change/", listing.change_many, name="change-many"),
    path("trust/", listing.trust_many, name="trust-many"),
    path("held/", reports.held, name="held"),
    path("new/", registering.register, name="register"),
    path("new/many/", registering.register_many, name="register-many"),
    path("<int:node_id>/", include(one_node)),
]
urlpatterns = [path("c/<slug:coop>/nodes/", include(fleet))]
