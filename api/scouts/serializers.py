import math
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import serializers

from api.photos.serializers import CaptureTimeField, PhotoSerializer
from detection.models import Photo
from farm.models.land import Plot
from paddyrules.languages import LANGUAGES


class CooperativeSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()


class AccountSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    cooperatives = CooperativeSerializer(many=True, help_text="Those for which the user may scout.")
    csrf_token = serializers.CharField(help_text="For the X-CSRFToken header.")
    now = serializers.DateTimeField(help_text="The server's clock.")


class LanguageSerializer(serializers.Serializer[Any]):
    language = serializers.ChoiceField(list(LANGUAGES))


class OutlineSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    code = serializers.CharField()
    field = serializers.CharField()
    hectares = serializers.FloatField()
    lon = serializers.FloatField()
    lat = serializers.FloatField()
    boundary = serializers.JSONField(help_text="A GeoJSON Polygon or MultiPolygon.")


class PhoneModelSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    sha256 = serializers.CharField()
    size = serializers.IntegerField()
    spec = serializers.JSONField(help_text="How to feed the model and read its output.")


class ScoutModelSerializer(PhoneModelSerializer):
    gate = PhoneModelSerializer(
        allow_null=True, help_text="Beside an Ultralytics export, the model that tells unusable photos."
    )


class PlacementSerializer(serializers.Serializer[Any]):
    # Archived plots too: a photo may have waited on the phone since before.
    plot = serializers.IntegerField(min_value=1, max_value=2**63 - 1, help_text="The plot's id.")

    def validate_plot(self, plot_id: int) -> Plot:
        if plot := Plot.objects.filter(pk=plot_id).first():
            return plot
        raise serializers.ValidationError(_("The cooperative has no such plot."))


class ScoutUploadSerializer(PlacementSerializer):
    image = serializers.FileField(allow_empty_file=True)
    user = serializers.IntegerField(help_text="Who took the photo. Nobody else may send it.")
    taken_at = CaptureTimeField()
    picked = serializers.BooleanField(
        default=False, help_text="It came from the gallery, so its EXIF time and position hold."
    )
    lon = serializers.FloatField(min_value=-180, max_value=180, required=False)
    lat = serializers.FloatField(min_value=-90, max_value=90, required=False)

    def validate(self, form: dict[str, Any]) -> dict[str, Any]:
        if ("lon" in form) != ("lat" in form):
            raise serializers.ValidationError({"lon": "Send both lon and lat, or neither."})
        if math.isnan(form.get("lon", 0) + form.get("lat", 0)):  # NaN passes the fields' limits
            raise serializers.ValidationError({"lon": "Send lon and lat as numbers."})
        return form


class ScoutPhotoSerializer(PhotoSerializer):
    plot_id = serializers.IntegerField(allow_null=True)
    field = serializers.CharField(allow_null=True, help_text="The name of the plot's field.")
    picture = serializers.CharField(
        help_text="The address of a JPEG of it, for a browser that cannot read HEIC."
    )
    size = serializers.ListField(child=serializers.IntegerField(), required=False)
    reason = serializers.CharField(required=False, help_text="Why the photo is unusable.")

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        shown = super().to_representation(photo) | {
            "plot_id": photo.plot_id,
            "field": photo.plot and photo.plot.field.name,
            "picture": reverse("detection:picture", args=[photo.cooperative.slug, photo.uuid]),
        }
        if photo.verdict and (analysis := getattr(photo, "analysis", None)):
            shown.update(size=[photo.width, photo.height], reason=analysis.unusable_because)
        return shown
