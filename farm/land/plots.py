"""Saving and archiving one plot."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop
from shapely.geometry import shape

from farm.changes import log, mark_changed
from farm.land.geometry import Outline, overlaps
from farm.land.locating import plots_near
from farm.models.land import Plot
from farm.models.people import Member

OUTLINE_FIELDS = ("boundary", "hectares", "longitude", "latitude", "reach")


def set_outline(plot: Plot, outline: Outline) -> None:
    """Sets the boundary and all that follows from it, without saving."""
    plot.boundary, plot.hectares = outline.geojson, outline.hectares
    plot.longitude, plot.latitude = outline.centre
    west, south, east, north = outline.shape.bounds
    plot.reach = max(east - west, north - south)


@transaction.atomic
def save_plot(member: Member, plot: Plot, outline: Outline) -> None:
    if plot.pk is None:
        sentence = gettext_noop("Drew plot %(plot)s, of %(hectares)s ha.")
    else:
        sentence = gettext_noop("Changed plot %(plot)s, now of %(hectares)s ha.")
    plot.cooperative = member.cooperative
    set_outline(plot, outline)
    plot.save()
    log(member, sentence, plot=plot.code, hectares=f"{plot.hectares:.2f}")


@transaction.atomic
def set_archived(member: Member, plot: Plot, archived: bool) -> None:
    if archived == (plot.archived_at is not None):
        return
    plot.archived_at = timezone.now() if archived else None
    plot.save(update_fields=["archived_at", "updated_at"])
    mark_changed(member.cooperative, [plot.pk])
    sentence = (
        gettext_noop("Archived plot %(plot)s.") if archived else gettext_noop("Restored plot %(plot)s.")
    )
    log(member, sentence, plot=plot.code)


def overlapping(plot: Plot) -> list[Plot]:
    touching = plots_near(plot, 0)
    pairs = overlaps([shape(plot.boundary)], [shape(other.boundary) for other in touching])
    return [touching[index] for _plot, index in pairs]
