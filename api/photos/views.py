from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.authentication import NodeView
from api.photos.receiving import UPLOAD_RESPONSES, UploadView, read_form, stored
from api.photos.serializers import PhotoSerializer, RefusalSerializer, UploadSerializer
from detection.intake.guards import Refusal, refusals
from detection.intake.ingest import plot_of, store_photo
from detection.models import Photo
from devices.activity import note_refusal, note_upload

# A busy minute or a link that dropped. If they go on, the backlog shows it.
PASSING = {408, 429, 503}
_FORM = UploadSerializer()


class PhotoView(UploadView, NodeView):
    @extend_schema(responses={200: PhotoSerializer, 401: RefusalSerializer, 404: RefusalSerializer})
    def get(self, request: Request, photo_uuid: UUID) -> Response:
        """What has become of one of this node's photos."""
        photo = get_object_or_404(Photo.objects.for_display(), uuid=photo_uuid, node=self.node)
        return Response(PhotoSerializer(photo).data)

    @extend_schema(request=UploadSerializer, responses=UPLOAD_RESPONSES)
    def put(self, request: Request, photo_uuid: UUID) -> HttpResponse:
        """Store a photo under a UUID of the node's choosing. Safe to repeat."""
        form = read_form(request, _FORM, sender=f"node:{self.node.pk}")
        with refusals():
            photo, created = store_photo(
                cooperative=self.node.cooperative,
                uuid=photo_uuid,
                data=form["image"].read(),
                taken_at=form["taken_at"],
                source=Photo.Source.NODE,
                plot=plot_of(self.node, form["taken_at"]),
                node=self.node,
                is_test=form["test"],
                along=partial(note_upload, self.node),
            )
        if not created:
            note_upload(self.node)
        return stored(photo, created)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, Refusal) and exc.status not in PASSING:
            note_refusal(self.node, exc.code)
        return super().handle_exception(exc)
