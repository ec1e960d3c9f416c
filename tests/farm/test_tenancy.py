import pytest
from django_scopes import ScopeError

from farm.access import working_for
from farm.models.land import Plot
from tests.support.world import make_plot, without_scope


def test_a_query_outside_any_cooperative_raises(plot):
    with pytest.raises(ScopeError):
        without_scope(lambda: Plot.objects.count())


def test_a_query_sees_only_its_own_cooperative(plot, other_coop):
    with working_for(other_coop):
        make_plot(other_coop, "B1")
    assert list(Plot.objects.all()) == [plot]
