"""A plot's past, with the dates that a test chooses."""

import json
import re
from datetime import timedelta
from html import unescape

from django.utils import timezone
from django.utils.html import strip_tags

from alerts.models.outbreaks import Outbreak, Visit
from tests.support import world
from tests.support.photos import add_photo


def ago(days=0, **more):
    return timezone.now() - timedelta(days=days, **more)


def plot_at(cooperative, code, metres_east=0, **options):
    return world.make_plot(cooperative, code, longitude=105.70 + metres_east / 103_880, **options)


def photographed(plot, *findings, days_ago=0, **fields):
    return [add_photo(plot, finding, taken_at=ago(days_ago), **fields) for finding in findings]


def outbreak_on(plot, condition="leaf_blast", days_ago=1, closed_days_ago=None, **fields):
    if closed_days_ago is not None:
        fields = {"closed_at": ago(closed_days_ago), "status": "resolved", **fields}
    return Outbreak.objects.create(
        cooperative=plot.cooperative,
        plot=plot,
        condition=condition,
        episode=Outbreak.objects.filter(plot=plot).count() + 1,
        opened_at=ago(days_ago),
        **fields,
    )


def visited(plot, days_ago=0, **fields):
    day = plot.cooperative.day_of(ago(days_ago))
    return Visit.objects.create(cooperative=plot.cooperative, plot=plot, on=day, **fields)


def words(response):
    """What a reader sees of a page."""
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text)).split())


def embedded(response, name):
    return json.loads(re.search(rf'id="{name}" type="application/json">(.*?)</script>', response.text)[1])
