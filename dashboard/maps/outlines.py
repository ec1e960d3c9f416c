"""The plots' shapes. Thousands come as rough rectangles, and in full only where the map is zoomed in."""

import json
from typing import Any

import numpy as np
from django import forms
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.utils.cache import get_conditional_response
from django.views.decorators.cache import cache_control
from numpy.typing import ArrayLike

from farm.access import MemberRequest, requires
from farm.land.outlines import Outlines, boundary_text, version
from farm.models.land import Plot
from farm.models.people import Right

MOST_IN_FULL = 800
FORMAT = 3  # in the ETag, so that a browser does not keep outlines from before an upgrade
TIGHT = {"separators": (",", ":"), "ensure_ascii": False}


class WithinForm(forms.Form):
    west, south, east, north = (forms.FloatField() for _ in range(4))


def steps(numbers: ArrayLike) -> list[int]:
    """Each less the one before, which packs into a fraction of the size."""
    return list(np.diff(np.rint(numbers).astype(int), prepend=0).tolist())


@requires(Right.VIEW)
@cache_control(private=True, no_cache=True)
def outlines(request: MemberRequest) -> HttpResponse:
    plots, within, known = Plot.objects.filter(archived_at=None), WithinForm(request.GET or None), version()
    if within.is_valid():
        west, south, east, north = within.cleaned_data.values()
        plots = plots.filter(longitude__range=(west, east), latitude__range=(south, north))
    elif within.is_bound:
        raise BadRequest(within.errors.as_text())
    etag = f'"{FORMAT}-{known}"'
    if not (response := get_conditional_response(request, etag)):
        is_many = not within.is_bound and plots.count() > MOST_IN_FULL
        response = _rough(plots, known) if is_many else _in_full(plots)
    response["ETag"] = etag
    return response


def _in_full(plots: QuerySet[Plot]) -> HttpResponse:
    # Boundaries pass through as text. Parsing and writing them again would take most of the time.
    features = ",".join(
        f'{{"type":"Feature","id":{pk},"geometry":{boundary},'
        f'"properties":{{"code":{json.dumps(code)},"field":{field},"hectares":{hectares:.3f},"centre":[{lon},{lat}]}}}}'
        for pk, code, field, hectares, lon, lat, boundary in plots.values_list(
            "pk", "code", "field", "hectares", "longitude", "latitude", boundary_text()
        )
    )
    body = f'{{"type":"FeatureCollection","features":[{features}]}}'
    return HttpResponse(body, content_type="application/geo+json")


def _rough(plots: QuerySet[Plot], known_version: str) -> HttpResponse:
    """What map-tiles.js reads, in columns of small whole numbers."""
    shapes = Outlines.current(known_version)
    rows = plots.filter(pk__lte=int(shapes.plots[-1])).order_by("pk")
    ids, codes, fields, hectares, lons, lats = zip(
        *rows.values_list("pk", "code", "field", "hectares", "longitude", "latitude"), strict=True
    )
    places = shapes.plots[shapes.starts].searchsorted(ids)
    stretches, turns = (column[places] for column in shapes.lie())
    stretches = np.rint(2 * np.log2(stretches.clip(1)))

    def whole(numbers: Any) -> Any:
        return np.rint(numbers).astype(int).tolist()

    rough = {
        "ids": steps(ids),
        "codes": codes,
        "fields": fields,
        "x": steps(np.array(lons) * 1e5),
        "y": steps(np.array(lats) * 1e5),
        "areas": whole(np.array(hectares) * 1000),
        "stretches": whole(stretches),  # half doublings of length over width
        "turns": whole(np.where(stretches, turns * 18 / np.pi, 0)),  # tens of degrees
    }
    return JsonResponse({"rough": rough}, json_dumps_params=TIGHT)
