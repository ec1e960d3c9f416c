"""A plot's photos as evidence for the outbreak rule."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from detection.models import Photo
from farm.models.land import Plot
from farm.prepared import prepared
from paddyrules.sightings import UNNAMED, Look, Sighting
from paddyrules.verdicts import Verdict

_COLUMNS = (
    *("pk", "sha256", "taken_at", "node", "scene", "image", "verdict", "condition_keys", "reviewed_at"),
    *("analysis__evidence", "review__boxes"),
    *("analysis__texture", "is_drawing", "analysis__second_opinion", "analysis__by_node", "node__trusted"),
)


class Source(NamedTuple):
    """The photo behind a sighting."""

    pk: int
    has_pixels: bool
    second_opinion: bool
    is_hearsay: bool  # only a node that is not allowed to text has seen it


@dataclass
class Evidence:
    sightings: list[Sighting] = field(default_factory=list)
    ruled_out: list[Sighting] = field(default_factory=list)  # what the model saw, and a reviewer did not
    clear: list[Look] = field(default_factory=list)
    photos: dict[str, Source] = field(default_factory=dict)  # by the digest that a sighting carries

    def without_hearsay(self, sightings: list[Sighting]) -> list[Sighting]:
        """Those on which farmers may be texted with no person's word."""
        return [s for s in sightings if s.confirmed or not self.photos[s.photo].is_hearsay]


@prepared
def _counted(plot_id: int, since: datetime, until: datetime) -> QuerySet[Any]:
    photos = Photo.objects.counted().filter(plot=plot_id, taken_at__gte=since, taken_at__lte=until)
    return photos.order_by("taken_at", "pk").values_list(*_COLUMNS)


def evidence(plot: Plot, since: datetime, until: datetime) -> Evidence:
    """From the counted photos, oldest first, reviews applied."""
    found = Evidence()
    for row in _counted(plot.pk, since, until):
        pk, digest, taken_at, node, scene, image, verdict, keys, reviewed_at, said, boxes, *readers = row
        texture, is_drawing, second_opinion, by_node, trusted = readers
        texture = "" if is_drawing else texture or ""  # no wind moves a drawing, and they all look alike
        look = Look(taken_at, str(node) if node else None, scene)
        if verdict == Verdict.CLEAR:
            found.clear.append(look)
        confirmed = bool(reviewed_at) and verdict == Verdict.SUSPECTED
        if confirmed:
            boxed = [box["condition"] for box in boxes or ()]
            said = {name: {"strength": 1.0, "lesions": boxed.count(name)} for name in keys.split()}
        elif verdict == Verdict.OTHER and not reviewed_at:
            said = {UNNAMED: {"strength": 0.0, "lesions": 0}}
        for name, seen in (said or {}).items():
            lesions = int(seen["lesions"])
            sighting = Sighting(
                name, taken_at, seen["strength"], digest, look.node, scene, lesions, confirmed, texture
            )
            (found.ruled_out if reviewed_at and not confirmed else found.sightings).append(sighting)
            found.photos[digest] = Source(
                pk, bool(image), bool(second_opinion), bool(by_node and not trusted)
            )
    return found
