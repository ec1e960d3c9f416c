"""A made-up cooperative of any size, written straight into SQLite or PostgreSQL.

For each plot it has 200 photos, 4 farmers, 3 seasons, 15 surveys, 5 tasks, 3 treatments, 2 visits, 4 lines of
the change log and about 20 messages. One plot in 5 has a camera, and one in 25 has an open outbreak.
Its members are SLUG-admin, SLUG-manager and SLUG-scout. All photos share one file.
"""

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.cooperative import counts, land, photos, warnings
from benchmarks.cooperative.writing import Writer
from devices.models.nodes import Node
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.planning import state_statistics


def build(slug: str, plot_count: int) -> Cooperative:
    cooperative = Cooperative.objects.create(name=f"HTX {slug}", slug=slug)
    with working_for(cooperative), transaction.atomic():
        writer = Writer(cooperative)
        farm = land.lay_out(writer, plot_count)
        photos.take(writer, farm)
        counts.survey(writer, farm)
        warnings.break_out(writer, farm)
    if connection.vendor == "sqlite":
        state_statistics(connection.alias)
    else:
        with connection.cursor() as cursor:  # as PostgreSQL soon would by itself
            cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")
    return cooperative


def hear_from_cameras() -> None:
    """In rows that were kept, all would soon have fallen silent."""
    latest = Node.objects.latest("last_contact_at").last_contact_at
    times = ("last_contact_at", "last_upload_at", "last_photo_at", "last_usable_at")
    Node.objects.filter(last_contact_at=latest).update(**dict.fromkeys(times, timezone.now()))
