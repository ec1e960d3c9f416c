"""The number that farmers can text, and the code that names a plot to it."""

from typing import Any

from django.db.models import QuerySet

from alerts.models.messages import Kind
from alerts.outbox.routing import Routes, modems
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.prepared import prepared
from paddyrules.segments import unaccent


def text_in_number(cooperative: Cooperative) -> str:
    """In E.164, or "" if nothing can receive."""
    return _receiver(cooperative)[0]


def join_code(plot: Plot) -> str:
    """What follows JOIN. Where cooperatives share the site's number, the code names one."""
    is_shared = _receiver(plot.cooperative)[1] and Cooperative.objects.count() > 1
    code = unaccent(plot.code).upper()
    return f"{code}*{plot.cooperative_id}" if is_shared else code


@prepared
def _oldest_modem() -> QuerySet[Any]:
    return modems().exclude(sim_number="").filter(paused=False).order_by("id").values_list("sim_number")[:1]


def _receiver(cooperative: Cooperative) -> tuple[str, bool]:
    """The number, and whether it is the site's. Posters show it, so the oldest modem keeps the job."""
    with working_for(cooperative):
        for (sim_number,) in _oldest_modem():
            return sim_number, False
        routes = Routes(cooperative)
        for way in routes.providers(Kind.SMS):
            if number := routes.abilities(way).reply_number:
                return number, not way.route.sealed
    return "", False
