"""Brings a list of farmers in. The preview and the import are one plan, shown or carried out."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from alerts.farmers import consent
from alerts.farmers.editing import follow_new_address
from alerts.farmers.listfile import FarmerList, ListedFarmer, name_key, problem
from alerts.farmers.numbers import PlotCodes
from alerts.models.farmers import OWN_WORD, Consent, ConsentEvent, Departure, Farmer, How
from alerts.models.policy import AlertPolicy
from alerts.outbox.gates import one_at_a_time
from farm.changes import log
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member


class Action(TextChoices):
    ADD = "add", _("New")
    UPDATE = "update", _("Already listed")
    LEFT = "left", _("Left, so not imported")


@dataclass
class Step:
    row: ListedFarmer
    action: Action
    plots: list[Plot]
    existing: Farmer | None
    agrees: bool  # afterwards

    @property
    def has_plot(self) -> bool:
        return bool(self.plots or (self.existing and self.existing.plots.all()))


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.action != Action.LEFT]


def plan_import(cooperative: Cooperative, listing: FarmerList, all_agreed: bool = False) -> Plan:
    """`all_agreed` speaks for rows only in a file that has no column for consent."""
    codes = PlotCodes(Plot.objects.filter(archived_at=None).only("code", "cooperative"))
    known = _Known(listing)
    departed = set(Departure.objects.values_list("digest", flat=True))
    plan = Plan(problems=list(listing.problems))
    for row in listing.farmers:
        try:
            plots = codes.find_all(row.plots)
        except ValidationError as error:
            plan.problems.append(problem(row.where, error))
            continue
        farmer = known.take(row, plots)
        # Someone who gets warnings at an address stays, even if a relative once left from it.
        trusted = {farmer.phone, farmer.email} if farmer and farmer.consent == Consent.GIVEN else set()
        addresses = {row.phone, row.email} - trusted - {""}
        has_left = any(consent.departure_digest(cooperative, address) in departed for address in addresses)
        if has_left or (farmer and farmer.consent == Consent.WITHDRAWN):
            plan.steps.append(Step(row, Action.LEFT, plots, farmer, agrees=False))
            continue
        agrees = True if all_agreed and not listing.has_consent_column else row.consent
        if farmer and (agrees is None or farmer.consent_how in OWN_WORD):
            agrees = farmer.consent == Consent.GIVEN
        plan.steps.append(Step(row, Action.UPDATE if farmer else Action.ADD, plots, farmer, bool(agrees)))
    return plan


def import_farmers(member: Member, listing: FarmerList, *, all_agreed: bool, note: str) -> Plan:
    """All of the readable rows, or none."""
    with one_at_a_time(member.cooperative):
        plan = plan_import(member.cooperative, listing, all_agreed)
        _add(member, [step for step in plan.steps if step.action == Action.ADD], note)
        for step in plan.changes:
            if step.existing:
                _update(member, step.existing, step, note)
        log(member, gettext_noop("Imported %(count)s farmers"), count=len(plan.changes))
    return plan


class _Known:
    """The cooperative's farmers, each of whom one row at most may turn out to be."""

    def __init__(self, listing: FarmerList) -> None:
        self._listed_phones = {row.phone for row in listing.farmers} - {""}
        self._taken: set[Farmer] = set()
        self._by_name: dict[tuple[str, str | int], list[Farmer]] = defaultdict(list)
        for farmer in Farmer.objects.filter(erased_at=None).order_by("id").prefetch_related("plots"):
            marks: list[str | int] = [farmer.phone, farmer.email, *(plot.pk for plot in farmer.plots.all())]
            for mark in filter(None, marks):
                self._by_name[name_key(farmer.name), mark].append(farmer)

    def take(self, row: ListedFarmer, plots: list[Plot]) -> Farmer | None:
        name = name_key(row.name)
        same_address = (
            self._by_name[name, row.phone] + self._by_name[name, row.email] + self._by_name["", row.phone]
        )
        # The same name on the same plot has a new number, unless the file still lists the old one.
        renumbered = [
            farmer
            for plot in plots
            for farmer in self._by_name[name, plot.pk]
            if farmer.phone not in self._listed_phones or farmer.consent == Consent.WITHDRAWN
        ]
        free = (farmer for farmer in same_address + renumbered if farmer not in self._taken)
        farmer = next((farmer for farmer in free if not _joined_from_another_phone(farmer, row)), None)
        if farmer and farmer.consent != Consent.WITHDRAWN:
            self._taken.add(farmer)
        return farmer


def _joined_from_another_phone(farmer: Farmer, row: ListedFarmer) -> bool:
    """A list may be older than the farmer's own word, which holds only for the phone that gave it."""
    is_own_word = farmer.consent == Consent.GIVEN and farmer.consent_how in OWN_WORD
    return is_own_word and row.phone not in ("", farmer.phone)


def _add(member: Member, steps: list[Step], note: str) -> None:
    cooperative = member.cooperative
    unaccented = AlertPolicy.of(cooperative).unaccented
    farmers = Farmer.objects.bulk_create(
        Farmer(
            cooperative=cooperative,
            name=step.row.name,
            phone=step.row.phone,
            email=step.row.email,
            language=step.row.language or cooperative.language,
            unaccented=unaccented,
            consent=Consent.GIVEN if step.agrees else Consent.NONE,
            consent_how=How.IMPORT if step.agrees else "",
        )
        for step in steps
    )
    added = list(zip(farmers, steps, strict=True))
    link = Farmer.plots.through
    link.objects.bulk_create(link(farmer=farmer, plot=plot) for farmer, step in added for plot in step.plots)
    ConsentEvent.objects.bulk_create(
        ConsentEvent(
            cooperative=cooperative,
            farmer=farmer,
            given=True,
            how=How.IMPORT,
            note=note,
            recorded_by=member.user,
        )
        for farmer, step in added
        if step.agrees
    )


def _update(member: Member, farmer: Farmer, step: Step, note: str) -> None:
    """An empty cell removes nothing, and plots are only added: the farmer may have joined others by text."""
    written = {name: getattr(step.row, name) for name in ("name", "phone", "email", "language")}
    changed = {name: value for name, value in written.items() if value and value != getattr(farmer, name)}
    if changed:
        before = (farmer.phone, farmer.email)
        vars(farmer).update(changed)
        farmer.save(update_fields=list(changed))
        follow_new_address(farmer, *before)
    if new_plots := set(step.plots) - set(farmer.plots.all()):
        farmer.plots.add(*new_plots)
    if step.agrees and farmer.consent != Consent.GIVEN:
        consent.give(farmer, How.IMPORT, note=note, by=member.user)
    elif not step.agrees and farmer.consent == Consent.GIVEN:
        consent.withdraw(farmer, How.IMPORT, note=note, by=member.user)
