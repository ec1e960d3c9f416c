from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone
from django_scopes import ScopeError

from devices.models.nodes import Node
from farm.access import across_cooperatives, working_for
from farm.prepared import insert, prepared, update
from tests.support.world import make_node, make_plot, without_scope


@prepared
def named(name):
    return Node.objects.filter(name=name).select_related("cooperative").order_by("pk")


@prepared
def shot(uuid, before):
    return Node.objects.filter(test_shot=uuid, created_at__lt=before).values_list("name", "test_shot")


def test_a_prepared_statement_is_confined_by_the_scope_of_each_call(node, other_coop):
    with working_for(other_coop):
        theirs = make_node(make_plot(other_coop))
        assert named("N1") == [theirs]
        assert update(Node, {"name": "N1"}, {"paused": True}) == 1
        assert update(Node, {"pk": node.pk}, {"paused": True}) == 0
    assert [(each, each.paused) for each in named("N1")] == [(node, False)]
    with across_cooperatives("the test looks at all"):
        assert [each.cooperative for each in named("N1")] == [node.cooperative, other_coop]
    with pytest.raises(ScopeError):
        without_scope(named, "N1")
    with pytest.raises(ScopeError):
        without_scope(update, Node, {"name": "N1"}, {"paused": True})


def test_prepared_statements_store_and_find_what_the_orm_does(coop, node):
    now, uuid = timezone.now(), uuid4()
    values = {
        "problems": ["100% 'hỏng'"],
        "test_shot": uuid,
        "sim_expires_on": now.date(),
        "temperature": 3.5,
    }
    values |= {"created_at": now, "self_test_passed": False, "last_contact_at": None}
    insert(made := Node(cooperative=coop, name="%s", **values))
    assert Node.objects.values(*values).get(pk=made.pk) == values
    assert {name: getattr(named("%s")[0], name) for name in values} == values
    later = now + timedelta(microseconds=1)
    assert (shot(uuid, later), shot(uuid, now), shot(None, now)) == ([("%s", uuid)], [], [("N1", None)])

    assert update(Node, {"test_shot": None, "created_at__lt": now}, values) == 1
    assert Node.objects.values(*values).get(pk=node.pk) == values
