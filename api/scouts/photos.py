from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.photos.receiving import UPLOAD_RESPONSES, UploadView, read_form
from api.photos.serializers import RefusalSerializer
from api.scouts.access import REFUSALS, ScoutView
from api.scouts.serializers import PlacementSerializer, ScoutPhotoSerializer, ScoutUploadSerializer
from detection.intake.exif import Capture, read_capture
from detection.intake.guards import Refusal, refusals
from detection.intake.ingest import store_photo
from detection.models import Photo
from detection.review.corrections import correct, may_correct

_RESPONSES: dict[int, Any] = {200: ScoutPhotoSerializer, **REFUSALS}


class ScoutPhotoView(UploadView, ScoutView):
    @extend_schema(responses=_RESPONSES)
    def get(self, request: Request, coop: str, photo_uuid: UUID) -> Response:
        """The server's answer for one of the user's own photos."""
        return Response(ScoutPhotoSerializer(self._own(photo_uuid)).data)

    @extend_schema(
        request=ScoutUploadSerializer, responses=UPLOAD_RESPONSES | _RESPONSES | {201: ScoutPhotoSerializer}
    )
    def put(self, request: Request, coop: str, photo_uuid: UUID) -> Response:
        """Store a photo under a UUID of the phone's choosing. Safe to repeat."""
        form = self._read(ScoutUploadSerializer)
        if form["user"] != self.member.user_id:
            raise Refusal(403, "wrong_user", _("Another user took this photo."))
        cooperative, data = self.member.cooperative, form["image"].read()
        with refusals():
            capture = read_capture(data, cooperative.zone) if form["picked"] else Capture()
            photo, created = store_photo(
                cooperative=cooperative,
                uuid=photo_uuid,
                data=data,
                taken_at=capture.taken_at or form["taken_at"],
                source=Photo.Source.SCOUT,
                plot=form["plot"],
                user=self.member.user,
                position=(form["lon"], form["lat"]) if "lon" in form else capture.position,
                name=form["image"].name,
            )
        return Response(ScoutPhotoSerializer(photo).data, status=201 if created else 200)

    @extend_schema(
        request=PlacementSerializer, responses=_RESPONSES | dict.fromkeys((400, 409), RefusalSerializer)
    )
    def patch(self, request: Request, coop: str, photo_uuid: UUID) -> Response:
        """Move one of the user's own photos to the plot where it was really taken."""
        photo = self._own(photo_uuid)
        plot = self._read(PlacementSerializer)["plot"]
        if plot != photo.plot:
            if not may_correct(photo, self.member):
                # Not a 403, which a phone takes for a right that may come back, and tries again.
                raise Refusal(
                    409, "reviewed", _("This photo has been reviewed, so only a manager can move it.")
                )
            correct(photo, self.member, plot=plot)
        return Response(ScoutPhotoSerializer(photo).data)

    def _own(self, photo_uuid: UUID) -> Photo:
        photos = Photo.objects.for_display().filter(user=self.member.user, source=Photo.Source.SCOUT)
        return get_object_or_404(photos, uuid=photo_uuid)

    def _read(self, serializer: type[PlacementSerializer]) -> dict[str, Any]:
        return read_form(self.request, serializer(), sender=f"user:{self.member.user_id}")
