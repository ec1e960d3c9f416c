"""Placing and dating a photo that a person uploads from a browser."""

import hashlib
from dataclasses import dataclass
from datetime import date, datetime, time
from http import HTTPStatus
from uuid import NAMESPACE_URL, uuid5

from django.utils import timezone
from django.utils.translation import gettext as _

from detection.intake.exif import read_capture
from detection.intake.guards import Refusal
from detection.intake.ingest import store_photo
from detection.models import Photo
from farm.land.locating import plot_at
from farm.models.land import Plot
from farm.models.people import Member


@dataclass(frozen=True)
class Uploaded:
    photo: Photo
    notes: list[str]  # what the person should know about how it was placed and dated


def upload(member: Member, data: bytes, *, name: str, plot: Plot | None, day: date | None) -> Uploaded:
    """A chosen `plot` wins over the photo's position. The photo's own time wins over `day`."""
    cooperative = member.cooperative
    capture = read_capture(data, cooperative.zone)
    located = None
    if capture.position:
        located = plot_at(cooperative, lon=capture.position[0], lat=capture.position[1])
    plot = plot or located
    if plot is None:
        raise _unplaced(has_position=capture.position is not None)

    if not (capture.taken_at or day):
        # A photo that came through a chat app may be of last season, and would count as today's evidence.
        detail = _("It carries no date. Choose the day on which it was taken, and try again.")
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "no_date", detail)
    chosen = timezone.now()
    if day and day != cooperative.today():
        chosen = datetime.combine(day, time(12), cooperative.zone)
    photo, created = store_photo(
        cooperative=cooperative,
        # From the content, so that choosing the same folder twice stores nothing twice.
        uuid=uuid5(NAMESPACE_URL, f"paddywatch:{plot.pk}:{hashlib.sha256(data).hexdigest()}"),
        data=data,
        taken_at=capture.taken_at or chosen,
        source=Photo.Source.UPLOAD,
        plot=plot,
        user=member.user,
        position=capture.position,
        name=name,
    )
    notes = []
    if not created:
        notes.append(_("It had already been uploaded."))
    if photo.impossible_time:
        notes.append(_("Its date is impossible, so it does not count until the date is corrected."))
    if located and located != photo.plot:
        notes.append(_("Its GPS position lies in plot %(plot)s.") % {"plot": located.code})
    return Uploaded(photo, notes)


def _unplaced(has_position: bool) -> Refusal:
    if has_position:
        detail = _("Its GPS position is not in any plot. Choose a plot and try again.")
        return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "outside_plots", detail)
    detail = _("It has no GPS position. Choose a plot and try again.")
    return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "no_position", detail)
