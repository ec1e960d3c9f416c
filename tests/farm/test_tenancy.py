import re

import pytest
from django_scopes import ScopeError

from farm.access import across_cooperatives, working_for
from farm.models.land import Plot
from tests.support.needs import ROOT
from tests.support.world import make_plot, without_scope


def test_a_query_outside_any_cooperative_raises(plot):
    with pytest.raises(ScopeError):
        without_scope(lambda: Plot.objects.count())


def test_a_query_sees_only_its_own_cooperative(plot, other_coop):
    with working_for(other_coop):
        make_plot(other_coop, "B1")
    assert list(Plot.objects.all()) == [plot]


def test_the_way_out_takes_a_reason(plot, other_coop):
    with working_for(other_coop):
        with across_cooperatives("the test looks at all"):
            assert list(Plot.objects.all()) == [plot]
        with pytest.raises(ValueError, match="reason"), across_cooperatives(""):
            pass


def test_the_source_has_no_other_way_out():
    """Ruff bans the library's own two."""
    routes = re.compile(r"django_scopes\.state|with_scope|_base_manager|\.raw\(|(?<!class )\b\w*QuerySet\(")
    packages = [marker.parent for marker in ROOT.glob("*/__init__.py") if marker.parent.name != "tests"]
    sources = [
        path for package in packages for path in package.rglob("*.py") if "migrations" not in path.parts
    ]
    assert [path for path in sources if routes.search(path.read_text())] == []
