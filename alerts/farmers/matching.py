"""Which of the cooperative's farmers each row of a list is. One person must never become two records."""

from collections import defaultdict

from django.utils.translation import gettext as _

from alerts.farmers.listfile import ListedFarmer
from alerts.farmers.searching import name_key
from alerts.models.farmers import OWN_WORD, Consent, Farmer
from farm.accounts.phone_numbers import as_dialled
from farm.imports.reading import Reading
from farm.imports.tables.vocabulary import fold
from farm.models.cooperative import Cooperative

MOST_ASKED_SINGLY = 30
_SAME, _ANOTHER = "same", "another"


class Known:
    """The cooperative's farmers, each of whom one row at most may turn out to be."""

    def __init__(self, cooperative: Cooperative, listed: list[ListedFarmer], reading: Reading) -> None:
        self._region, self._reading, self._asked = cooperative.phone_region, reading, 0
        self._listed = {(name_key(row.name), address) for row in listed for address in (row.phone, row.email)}
        self._listed_phones = {row.phone for row in listed} - {""}
        self._taken: set[int] = set()
        self.plots: dict[int, set[int]] = defaultdict(set)
        links = Farmer.plots.through.objects.filter(farmer__cooperative=cooperative)
        for farmer_id, plot_id in links.values_list("farmer", "plot"):
            self.plots[farmer_id].add(plot_id)
        self._at: dict[str, list[Farmer]] = defaultdict(list)
        self._named: dict[tuple[str, str | int], list[Farmer]] = defaultdict(list)
        self._left: set[str] = set()
        for farmer in Farmer.objects.filter(erased_at=None).select_related("hamlet").order_by("id"):
            name, addresses = name_key(farmer.name), [a for a in (farmer.phone, farmer.email) if a]
            marks: list[str | int] = [*addresses, *self.plots[farmer.pk]]
            for mark in marks:
                self._named[name, mark].append(farmer)
            for address in addresses:
                if (name, address) not in self._listed:
                    self._at[address].append(farmer)
            if farmer.consent == Consent.WITHDRAWN:
                self._left.update(addresses)

    def someone_left(self, address: str) -> bool:
        return address in self._left

    def take(self, row: ListedFarmer, plot_ids: list[int]) -> Farmer | None:
        name = name_key(row.name)
        named = self._named.get
        same = [*named((name, row.phone), ()), *named((name, row.email), ()), *named(("", row.phone), ())]
        # The same name on the same plot has a new number, unless the file still lists the old one.
        renumbered = [
            farmer
            for plot_id in plot_ids
            for farmer in named((name, plot_id), ())
            if farmer.phone not in self._listed_phones or farmer.consent == Consent.WITHDRAWN
        ]
        farmer = self._first_free(same + renumbered, row)
        if farmer is None:
            farmer = self._first_free(self._at.get(row.phone or row.email, []), row)
            if farmer and farmer.consent != Consent.WITHDRAWN and not self._is_same_person(farmer, row):
                return None
        if farmer and farmer.consent != Consent.WITHDRAWN:
            self._taken.add(farmer.pk)
        return farmer

    def _first_free(self, farmers: list[Farmer], row: ListedFarmer) -> Farmer | None:
        free = (farmer for farmer in farmers if farmer.pk not in self._taken)
        return next((farmer for farmer in free if not _joined_from_another_phone(farmer, row)), None)

    def _is_same_person(self, farmer: Farmer, row: ListedFarmer) -> bool:
        """Until it is answered, the preview shows a corrected name."""
        options = {
            _SAME: _("The same person: correct the name"),
            _ANOTHER: _("Another person, who shares the phone"),
        }
        self._asked += 1
        if self._asked > MOST_ASKED_SINGLY:
            key, text = "other_names", _("More numbers are listed under other names. Who are they all?")
        else:
            values = {
                "address": as_dialled(row.phone, self._region) or row.email,
                "old": farmer,
                "new": row.name,
            }
            key = f"who-{farmer.pk}-{fold(row.name)}"
            text = _("%(address)s is listed for %(old)s. Who is %(new)s?") % values
        return self._reading.ask(key, text, options, remember=False) != _ANOTHER


def _joined_from_another_phone(farmer: Farmer, row: ListedFarmer) -> bool:
    """A list may be older than the farmer's own word, which holds only for the phone that gave it."""
    is_own_word = farmer.consent == Consent.GIVEN and farmer.consent_how in OWN_WORD
    return is_own_word and row.phone not in ("", farmer.phone)
