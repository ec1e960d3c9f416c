"""A condition is data: any key of the catalogue is stored, and what the old columns held is kept."""

import itertools
from dataclasses import replace
from datetime import date, timedelta
from uuid import uuid4

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet
from django.utils import timezone

from alerts.overview.states import survey
from detection.analysis.recording import record
from detection.models import DailyTotal, Photo
from farm.models.cooperative import Cooperative
from paddyrules.catalogue import CATALOGUE
from tests.support.photos import pending_photo, result
from tests.support.world import make_plot

COLUMNS = ("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder")


def test_every_condition_is_counted_even_from_a_model_that_knows_no_other_and_draws_no_box(coop, plot):
    for key in CATALOGUE:
        scores = {"scores": {key: 0.9, "other": 0.1}, "thresholds": {key: 0.4, "other": 0.5}}
        found = replace(result("leaf_blast"), conditions=(key,), boxes=(), **scores)
        record(coop, "0" * 64, [(pending_photo(plot), found)])

    assert DailyTotal.objects.get().conditions == dict.fromkeys(CATALOGUE, 1)
    assert survey(coop, coop.today())[0].recent.showing("bacterial_leaf_streak") == 1
    assert [Photo.objects.showing(key).get().conditions for key in CATALOGUE] == [[key] for key in CATALOGUE]
    assert not Photo.objects.showing("blast")


def test_the_migration_keeps_every_value_of_the_old_columns(transactional_db):
    plot = make_plot(Cooperative.objects.create(name="Old", slug="old"))
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    old = MigrationExecutor(connection).migrate([("detection", "0001_initial")]).apps
    flags = list(itertools.product((0, 1), repeat=4))
    try:
        for number, shown in enumerate(flags):
            row = {
                "cooperative_id": plot.cooperative_id,
                "plot_id": plot.pk,
                "day": date(2026, 1, 1) + timedelta(number),
            }
            columns = dict(zip(COLUMNS, shown, strict=True))
            QuerySet(old.get_model("detection.Photo")).create(
                uuid=uuid4(), taken_at=timezone.now(), **row, **columns
            )
            counts = {name: flag * (number + index) for index, (name, flag) in enumerate(columns.items())}
            QuerySet(old.get_model("detection.DailyTotal")).create(**row, **counts)
    finally:
        MigrationExecutor(connection).migrate(latest)

    photos, totals = QuerySet(Photo).order_by("day"), QuerySet(DailyTotal).order_by("day")
    for number, (shown, photo, total) in enumerate(zip(flags, photos, totals, strict=True)):
        assert photo.conditions == list(itertools.compress(COLUMNS, shown))
        assert total.conditions == {name: number + COLUMNS.index(name) for name in photo.conditions}
