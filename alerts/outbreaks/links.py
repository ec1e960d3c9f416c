"""The link in a farmer's email. It opens one warning, as seen from one plot, with no account."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from alerts.models.outbreaks import Outbreak
from farm.access import across_cooperatives
from farm.models.land import Plot

LIFETIME = timedelta(days=60)
_SALT = "outbreaks.warning"


def warning_link(outbreak: Outbreak, plot: Plot, language: str) -> str:
    token = signing.dumps([outbreak.pk, plot.pk, language], salt=_SALT)
    return settings.PUBLIC_URL + reverse("outbreaks:warning", args=[token])


def follow(token: str) -> tuple[Outbreak, Plot, str]:
    try:
        outbreak_id, plot_id, language = signing.loads(token, salt=_SALT, max_age=LIFETIME)
    except signing.BadSignature as error:
        raise Http404 from error
    with across_cooperatives("the signed link says which"):
        outbreak = get_object_or_404(Outbreak.objects.select_related("cooperative"), pk=outbreak_id)
        plot = get_object_or_404(Plot.objects.all(), pk=plot_id, cooperative=outbreak.cooperative)
    return outbreak, plot, language
