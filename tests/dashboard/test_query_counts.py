from django.db import connection
from django.test.utils import CaptureQueriesContext

from api.readers.tokens import issue
from devices.activity import note_contact
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from tests.support.history import outbreak_on, photographed, plot_at, visited
from tests.support.outbox import make_farmer, warn
from tests.support.world import logged_in, make_node

PAGES = [
    *("", "round/", "plots/{plot}/", "trends/", "trends/?field={field}"),
    *("map/", "map/outlines", "map/states", "map/states?layer=weather-leaf_blast", "map/nodes"),
    *("map/plots/{plot}/", "search/?find=s", "weather/"),
    *("reports/", "reports/report.pdf", "reports/report.xlsx"),
]
API = ["summary", "plots", "daily-totals", "findings", "outbreaks", "visits", "messages", "nodes"]


def test_query_counts_do_not_grow_with_the_data(manager, coop, plot):
    client, bearer = logged_in(manager), {"Authorization": f"Bearer {issue(manager, 'test')}"}
    paths = [f"/c/dong-tam/{page}".format(plot=plot.pk, field=plot.field_id) for page in PAGES]
    paths += [f"/api/v1/{name}" for name in API]
    save_days(coop, [DailyWeather(coop.today(), 26, 90, 8)], Source.STATION)

    def grow(n):
        """More of everything, both on the plot under test and beside it."""
        sick, unseen = plot_at(coop, f"S{n}", 60 * n), plot_at(coop, f"U{n}", -60 * n)
        for place in (plot, sick):
            node = make_node(place, f"{place}-{n}")
            note_contact(node)
            photo, _ = photographed(place, "leaf_blast", "brown_spot", days_ago=n, node=node)
            outbreak = outbreak_on(place, "other", days_ago=9, problem=f"pest {n}", photo=photo)
            outbreak_on(place, days_ago=20, closed_days_ago=15)
            visited(place, 5, outbreak=outbreak, user=manager.user)
        farmer = make_farmer(plot, phone=f"+8491234567{n}")
        farmer.plots.add(sick, unseen)
        warn(farmer, outbreak=outbreak)

    def count(path):
        with CaptureQueriesContext(connection) as queries:
            answer = client.get(path, headers=bearer)
            assert (answer.status_code, bool(answer.getvalue())) == (200, True)
        return len(queries)

    grow(1)
    few = {path: count(path) for path in paths}
    for n in range(2, 5):
        grow(n)
    assert {path: (few[path], many) for path in paths if (many := count(path)) > few[path]} == {}
