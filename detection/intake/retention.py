"""Dropping old photo files. Rows, results and totals stay, and so does every reviewed photo."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction

from detection.models import Photo
from detection.pictures import thumbnail_name
from farm.background import clock
from farm.models.cooperative import Cooperative

_BATCH = 50


def drop_old_pixels(cooperative: Cooperative) -> int:
    seen = clock.read()
    if seen.in_doubt or not cooperative.keep_pixels_days:
        return 0
    now = seen.now
    cutoff = now - timedelta(days=cooperative.keep_pixels_days)
    # By arrival too, or last year's photos would vanish on the day that they are uploaded.
    old = Photo.objects.with_pixels().filter(
        taken_at__lt=cutoff, received_at__lt=cutoff, reviewed_at=None, due_at=None
    )
    candidates = list(old.values_list("pk", flat=True))
    dropped = 0
    for start in range(0, len(candidates), _BATCH):
        # The lock keeps out a review. After a crash the rows still name their files, and are done again.
        with transaction.atomic():
            batch = list(old.filter(pk__in=candidates[start : start + _BATCH]).select_for_update())
            for photo in batch:
                default_storage.delete(thumbnail_name(photo))
                default_storage.delete(photo.image.name)
            rows = Photo.objects.filter(pk__in=[photo.pk for photo in batch])
            dropped += rows.update(image="", pixels_dropped_at=now)
    return dropped
