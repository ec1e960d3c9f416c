"""A plot's photos as evidence for the outbreak rule."""

from datetime import datetime

from detection.models import Photo
from farm.models.land import Plot
from paddyrules.evidence import Sighting
from paddyrules.verdicts import Verdict


def sightings(plot: Plot, since: datetime, until: datetime) -> list[tuple[Photo, Sighting]]:
    """One for each condition suspected in each counted photo, oldest first, reviews applied."""
    photos = Photo.objects.counted().filter(
        plot=plot, taken_at__range=(since, until), verdict=Verdict.SUSPECTED
    )
    return [
        (photo, sighting)
        for photo in photos.select_related("analysis", "review").order_by("taken_at", "pk")
        for sighting in _sightings_in(photo)
    ]


def _sightings_in(photo: Photo) -> list[Sighting]:
    if photo.reviewed_at:
        boxed = [box["condition"] for box in photo.boxes]
        evidence = {name: {"strength": 1.0, "lesions": boxed.count(name)} for name in photo.conditions}
    else:
        evidence = photo.analysis.evidence
    return [
        Sighting(
            condition=condition,
            taken_at=photo.taken_at,
            photo=photo.sha256,
            node=str(photo.node_id) if photo.node_id else None,
            scene=photo.scene,
            confirmed=photo.reviewed_at is not None,
            strength=measures["strength"],
            lesions=int(measures["lesions"]),
        )
        for condition, measures in evidence.items()
    ]
