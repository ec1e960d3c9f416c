"""Saves the rows of an imported list, and sees that undoing it texts nobody who has since said stop."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import SET_NULL, Q, QuerySet
from django.utils.translation import gettext as _

from alerts.farmers import consent
from alerts.farmers.editing import follow_new_address
from alerts.farmers.listfile import ListedFarmer
from alerts.models.farmers import Consent, ConsentEvent, Departure, Farmer, How
from alerts.models.policy import AlertPolicy
from farm.imports.journal import Journal, unreferenced
from farm.models.land import Hamlet
from farm.models.people import Member

Link = Farmer.plots.through
_WATCHED = ("consent", "consent_how", "phone", "email", "erased_at")


@dataclass
class Entry:
    row: ListedFarmer
    farmer: Farmer | None  # as they were when the import was planned
    consent: str
    consent_how: str
    add_plots: list[int] = field(default_factory=list)
    drop_plots: list[int] = field(default_factory=list)

    @property
    def details(self) -> dict[str, str]:
        """Those that change. An empty cell removes nothing."""
        written = {name: getattr(self.row, name) for name in ("name", "phone", "email", "language")}
        return {
            name: value
            for name, value in written.items()
            if value and value != getattr(self.farmer, name, "")
        }

    @property
    def changes_consent(self) -> bool:
        before = (self.farmer.consent, self.farmer.consent_how) if self.farmer else (Consent.NONE, "")
        return before != (self.consent, self.consent_how)

    @property
    def changes_anything(self) -> bool:
        if self.farmer is None:
            return True
        moves = self.row.hamlet.casefold() not in ("", str(self.farmer.hamlet or "").casefold())
        return bool(self.details or self.changes_consent or self.add_plots or self.drop_plots or moves)


def save(member: Member, entries: list[Entry], note: str, journal: Journal) -> None:
    cooperative = member.cooperative
    _refuse_if_overtaken(member, entries)
    hamlets = journal.named(Hamlet, (entry.row.hamlet for entry in entries))
    new = [entry for entry in entries if entry.farmer is None]
    known = [(entry, entry.farmer) for entry in entries if entry.farmer]
    # The history of consent is never undone, so it stays out of the journal.
    recorded = [entry for entry in entries if entry.changes_consent]
    defaults = {"language": cooperative.language, "unaccented": AlertPolicy.of(cooperative).unaccented}
    made = journal.create(
        Farmer(
            cooperative=cooperative,
            consent=entry.consent,
            consent_how=entry.consent_how,
            hamlet=hamlets.get(entry.row.hamlet),
            **(defaults | entry.details),
        )
        for entry in new
    )
    for entry, farmer in zip(new, made, strict=True):
        entry.farmer = farmer
    Link.objects.bulk_create(
        Link(farmer_id=f.pk, plot_id=pk) for e, f in zip(new, made, strict=True) for pk in e.add_plots
    )
    addresses = [(farmer, farmer.phone, farmer.email) for _entry, farmer in known]
    moves = {name: {"hamlet_id": hamlet.pk} for name, hamlet in hamlets.items()}
    journal.change((farmer, entry.details | moves.get(entry.row.hamlet, {})) for entry, farmer in known)
    for before in addresses:
        follow_new_address(*before)
    journal.change((f, {"consent": entry.consent, "consent_how": entry.consent_how}) for entry, f in known)
    if dropped := {(farmer.pk, plot_id) for entry, farmer in known for plot_id in entry.drop_plots}:
        links = Link.objects.filter(farmer__in=[pk for pk, _plot_id in dropped])
        ids = [pk for pk, *pair in links.values_list("pk", "farmer", "plot") if tuple(pair) in dropped]
        journal.delete(Link.objects.filter(pk__in=ids))
    journal.create(Link(farmer=farmer, plot_id=pk) for entry, farmer in known for pk in entry.add_plots)
    ConsentEvent.objects.bulk_create(_event(member, entry.farmer, note) for entry in recorded if entry.farmer)


def removable(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Not a farmer who has since been sent anything, or has given or withdrawn consent in another way."""
    if rows.model is Hamlet:
        return unreferenced(rows, SET_NULL)
    if rows.model is Farmer:
        spoke = ConsentEvent.objects.filter(farmer__in=rows).exclude(how=How.IMPORT).values("farmer")
        return rows.exclude(Q(pk__in=spoke) | Q(shared_messages__isnull=False))
    return rows


def settle_consent(member: Member, farmers: QuerySet[Farmer], *, made: bool, since: datetime) -> None:
    """After undoing: the list's word no longer counts, and a STOP that came meanwhile still does."""
    cooperative, note = member.cooperative, _("The import was undone.")
    if made:
        farmers.filter(consent=Consent.GIVEN, consent_how=How.IMPORT).update(
            consent=Consent.NONE, consent_how=""
        )
    stops = dict(Departure.objects.filter(at__gte=since).values_list("digest", "at"))
    history = ConsentEvent.objects.filter(farmer__in=farmers).reverse()
    said = {event.farmer: event for event in history.values_list("farmer", "given", "how", "at", named=True)}
    events = []
    for farmer in farmers:
        latest = said.get(farmer.pk)
        addresses = filter(None, (farmer.phone, farmer.email))
        stopped = [
            at for address in addresses if (at := stops.get(consent.departure_digest(cooperative, address)))
        ]
        has_rejoined = (
            latest and latest.given and latest.how != How.IMPORT and stopped and latest.at > max(stopped)
        )
        if stopped and not has_rejoined:
            consent.withdraw(farmer, How.KEYWORD, note=note)
        elif (farmer.consent == Consent.GIVEN) != bool(latest and latest.given):
            events.append(_event(member, farmer, note))
    ConsentEvent.objects.bulk_create(events)


def _event(member: Member, farmer: Farmer, note: str) -> ConsentEvent:
    given = farmer.consent == Consent.GIVEN
    return ConsentEvent(
        cooperative=member.cooperative,
        farmer=farmer,
        given=given,
        how=How.IMPORT,
        note=note,
        recorded_by=member.user,
    )


def _refuse_if_overtaken(member: Member, entries: list[Entry]) -> None:
    """A STOP, or a poster, may have come between two batches."""
    planned = {entry.farmer.pk: entry.farmer for entry in entries if entry.farmer}
    as_planned = {(pk, *(getattr(farmer, name) for name in _WATCHED)) for pk, farmer in planned.items()}
    as_now = set(Farmer.objects.filter(pk__in=planned).values_list("pk", *_WATCHED))
    addresses = {
        address
        for entry in entries
        for address in (entry.row.phone, entry.row.email)
        if address and address not in (getattr(entry.farmer, "phone", ""), getattr(entry.farmer, "email", ""))
    }
    digests = [consent.departure_digest(member.cooperative, address) for address in addresses]
    if as_now != as_planned or Departure.objects.filter(digest__in=digests).exists():
        raise ValidationError(_("A farmer joined or left meanwhile."))
