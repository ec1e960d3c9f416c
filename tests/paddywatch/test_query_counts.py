"""The benchmark's requests, which it makes from the URLconf, on two sizes of its cooperative."""

from benchmarks import cooperative
from benchmarks.dashboard.cases import pages
from farm.access import working_for
from farm.models.people import Member


def test_no_page_or_api_list_makes_more_queries_for_a_larger_cooperative(db, settings):
    settings.METRICS_TOKEN, settings.ALLOWED_HOSTS = "a", ["localhost"]
    counts = []
    for slug, plots in (("small", 50), ("larger", 110)):
        with working_for(cooperative.build(slug, plots)):
            admin = Member.objects.select_related("cooperative", "user").get(role="admin")
        counts.append({page.name: page.queries for page in pages(admin)})
    few, many = counts
    assert len(few) > 200
    assert {name: (few[name], many[name]) for name in few if many[name] > few[name]} == {}
