"""The number that farmers can text, and the plot that their text names."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from alerts.models.messages import Kind
from alerts.outbox.routing import Routes, modems
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from paddyrules.keywords import plot_key
from paddyrules.segments import unaccent


def text_in_number(cooperative: Cooperative) -> str:
    """In E.164, or "" if nothing can receive."""
    return _receiver(cooperative)[0]


def join_code(plot: Plot) -> str:
    """What follows JOIN. Where cooperatives share the site's number, the code names one."""
    is_shared = _receiver(plot.cooperative)[1] and Cooperative.objects.count() > 1
    code = unaccent(plot.code).upper()
    return f"{code}*{plot.cooperative_id}" if is_shared else code


def _receiver(cooperative: Cooperative) -> tuple[str, bool]:
    """The number, and whether it is the site's. Posters show it, so the oldest modem keeps the job."""
    with working_for(cooperative):
        if modem := modems().exclude(sim_number="").filter(paused=False).order_by("id").first():
            return modem.sim_number, False
        routes = Routes(cooperative)
        for way in routes.providers(Kind.SMS):
            if number := routes.abilities(way).reply_number:
                return number, not way.route.sealed
    return "", False


class PlotCodes:
    """Finds a plot by its code as written, or else as a keypad or a spreadsheet would mangle it."""

    def __init__(self, plots: Iterable[Plot]) -> None:
        self._plots: dict[tuple[int, str], list[Plot]] = {}
        for plot in plots:
            for form in self._forms(plot.code):
                self._plots.setdefault(form, []).append(plot)

    def find(self, code: str) -> Plot | None:
        """None also where two plots fit equally well."""
        matches = next((self._plots[form] for form in self._forms(code) if form in self._plots), [])
        return matches[0] if len(matches) == 1 else None

    def find_all(self, codes: Iterable[str]) -> list[Plot]:
        plots = []
        for code in codes:
            # Spaces and slashes stand between some codes and inside others, so "1 2" is not taken for "12".
            parts = [self.find(part) for part in re.split(r"[\s/]+", code)]
            is_one = self._forms(code)[1] in self._plots or None in parts
            found = [self.find(code)] if is_one else parts
            if None in found:
                raise ValidationError(_("There is no plot “%(code)s”.") % {"code": code[:60]})
            plots += [plot for plot in found if plot]
        return list(dict.fromkeys(plots))

    @staticmethod
    def _forms(code: str) -> list[tuple[int, str]]:
        return list(enumerate((code, unaccent(code).upper(), plot_key(code), plot_key(code).lstrip("0"))))
