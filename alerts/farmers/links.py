"""The addresses that farmers open without logging in. Each is signed, so none can be guessed from another."""

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import Http404
from django.urls import reverse

from alerts.models.farmers import Farmer
from farm.models.land import Plot


def join_path(plot: Plot) -> str:
    return _path("farmers:join", plot.pk)


def join_url(plot: Plot) -> str:
    return settings.PUBLIC_URL + join_path(plot)


def leave_url(farmer: Farmer) -> str:
    return settings.PUBLIC_URL + _path("farmers:leave", farmer.pk)


def signed_id(view: str, token: str) -> int:
    try:
        return int(Signer(salt=view).unsign(token))
    except BadSignature:
        raise Http404 from None


def _path(view: str, pk: int) -> str:
    return reverse(view, args=[Signer(salt=view).sign(str(pk))])
