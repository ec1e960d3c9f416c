from typing import Any

from django.templatetags.static import static
from django.urls import reverse

from dashboard.legend import STATES, WEATHER
from devices import fleet
from farm.models.cooperative import Cooperative
from farm.models.land import Field


def map_setup(cooperative: Cooperative) -> dict[str, Any]:
    """What plot-map.js needs from a page. It puts an id in place of the last 0 in an address."""
    slug = cooperative.slug
    return {
        "outlines": reverse("dashboard:map-outlines", args=[slug]),
        "states": reverse("dashboard:map-states", args=[slug]),
        "nodes": reverse("dashboard:map-nodes", args=[slug]),
        "page": reverse("dashboard:map", args=[slug]),
        "fields": list(Field.objects.values_list("pk", "name")),
        "panel": reverse("dashboard:map-panel", args=[slug, 0]),
        "node": reverse("fleet:node", args=[slug, 0]),
        "clusters": static("vendor/leaflet.markercluster-1.5.3/leaflet.markercluster.js"),
        "looks": {key: look._asdict() for key, look in (STATES | WEATHER).items()},
        "nodeStates": dict(fleet.State.choices),
    }
