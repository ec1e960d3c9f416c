import pytest
from django.db import connection

from alerts.models.farmers import Farmer
from alerts.models.messages import Message
from detection.models import Photo
from farm.models.land import Plot

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL gathers its own statistics")


@pytest.mark.parametrize(
    ("rows", "first_step"),
    [
        (lambda: Plot.objects.filter(farmers__in=range(1, 50)), "(farmer_id=?)"),
        (lambda: Farmer.objects.filter(shared_messages__in=range(1, 50)), "(message_id=?)"),
        (lambda: Message.objects.filter(due_at__isnull=False, only_through=None).order_by(), "message_due"),
        (lambda: Photo.objects.showing("hispa").order_by("-taken_at"), "photos_with_findings"),
        (lambda: Photo.objects.filter(verdict="other").order_by("-taken_at"), "photos_not_clear"),
    ],
)
def test_sqlite_does_not_walk_a_whole_cooperative_to_find_a_few_rows(coop, rows, first_step):
    assert first_step in rows().explain().splitlines()[0]
