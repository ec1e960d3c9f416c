from datetime import datetime
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from detection.models import Photo
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict


class CaptureTimeField(serializers.DateTimeField):
    """Read in the cooperative's zone when it names none."""

    def enforce_timezone(self, value: datetime) -> datetime:
        # DRF would convert it, which overflows on the wildest times that a wrong clock sends.
        return value if value.tzinfo else value.replace(tzinfo=timezone.get_current_timezone())


class UploadSerializer(serializers.Serializer[Any]):
    image = serializers.FileField(allow_empty_file=True, help_text="JPEG, PNG, WebP or HEIC, up to 30 MB.")
    taken_at = CaptureTimeField(help_text="ISO 8601. Without an offset, the cooperative's time.")
    test = serializers.BooleanField(default=False, help_text="Analyse it, but count it for nothing.")


class BoxSerializer(serializers.Serializer[Any]):
    condition = serializers.ChoiceField(list(CATALOGUE))
    confidence = serializers.FloatField(allow_null=True, help_text="Null for a reviewer's box.")
    box = serializers.ListField(
        child=serializers.FloatField(), help_text="x0, y0, x1, y1 in pixels of the upright photo."
    )


class PhotoSerializer(serializers.Serializer[Photo]):
    """`verdict`, `conditions` and `boxes` are there once it is analysed, and `error` if that failed."""

    uuid = serializers.UUIDField()
    status = serializers.ChoiceField(Photo.Status.values)
    plot = serializers.CharField(allow_null=True, help_text="The plot's code.")
    taken_at = serializers.DateTimeField()
    impossible_time = serializers.BooleanField(help_text="If so, `taken_at` is the time of arrival.")
    verdict = serializers.ChoiceField([str(verdict) for verdict in Verdict], required=False)
    conditions = serializers.ListField(child=serializers.ChoiceField(list(CATALOGUE)), required=False)
    boxes = BoxSerializer(many=True, required=False)
    reviewed = serializers.BooleanField(required=False)
    unusable_because = serializers.CharField(required=False)
    error = serializers.CharField(required=False)

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        # By hand, since building DRF's fields for every upload is a measurable share of the pipeline.
        shown: dict[str, Any] = {
            "uuid": str(photo.uuid),
            "status": str(photo.status),
            "plot": photo.plot.code if photo.plot else None,
            "taken_at": timezone.localtime(photo.taken_at).isoformat(),
            "impossible_time": bool(photo.impossible_time),
        }
        if photo.verdict:
            reviewed = photo.reviewed_at is not None
            shown.update(
                verdict=photo.verdict, conditions=photo.conditions, boxes=photo.boxes, reviewed=reviewed
            )
        if photo.verdict == Verdict.UNUSABLE and not photo.reviewed_at:
            shown["unusable_because"] = photo.analysis.unusable_because
        if photo.status == Photo.Status.FAILED:
            shown["error"] = photo.failure_text
        return shown


class RefusalSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(required=False, help_text="The cause, for programs.")
    detail = serializers.CharField(help_text="The cause, for people.")
