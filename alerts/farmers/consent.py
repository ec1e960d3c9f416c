"""Who may be sent warnings, and the history of how they said so."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from alerts.farmers.searching import name_key
from alerts.models.farmers import OWN_WORD, Consent, ConsentEvent, Departure, Farmer, How
from alerts.models.messages import Message, State
from alerts.models.policy import AlertPolicy
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import User


def consenting() -> QuerySet[Farmer]:
    return Farmer.objects.filter(consent=Consent.GIVEN)


def farmers_of(plots: Iterable[Plot]) -> QuerySet[Farmer]:
    return consenting().filter(plots__in=plots).distinct().order_by("id").prefetch_related("plots")


def plots_with_nobody_to_text() -> QuerySet[Plot]:
    reachable = consenting().exclude(phone="").filter(phone_failed_at=None)
    return Plot.objects.filter(~Exists(reachable.filter(plots=OuterRef("pk"))), archived_at=None)


@transaction.atomic
def add_farmer(
    cooperative: Cooperative,
    *,
    name: str,
    phone: str = "",
    email: str = "",
    language: str = "",
    unaccented: bool | None = None,
    plots: Iterable[Plot] = (),
    how: str = How.IN_PERSON,
    note: str = "",
    by: User | None = None,
) -> Farmer:
    """`phone` is in E.164. With an empty `how` the farmer is listed but gets nothing."""
    farmer = Farmer.objects.create(
        cooperative=cooperative,
        name=name,
        phone=phone,
        email=email.lower(),
        language=language or cooperative.language,
        unaccented=AlertPolicy.of(cooperative).unaccented if unaccented is None else unaccented,
    )
    farmer.plots.set(plots)
    if how:
        give(farmer, how, note=note, by=by)
    return farmer


def give(
    farmer: Farmer, how: str, *, note: str = "", by: User | None = None, at: datetime | None = None
) -> None:
    _record(farmer, Consent.GIVEN, how, note, by, at or timezone.now())


@transaction.atomic
def withdraw(
    farmer: Farmer, how: str, *, note: str = "", by: User | None = None, at: datetime | None = None
) -> None:
    """One person leaves. Whoever shares their phone stays."""
    at = at or timezone.now()
    for address in filter(None, (farmer.phone, farmer.email)):
        others = Farmer.objects.filter(Q(phone=address) | Q(email=address)).exclude(pk=farmer.pk)
        # Erasing a double, or one of a household, says nothing about whoever is still listed there.
        is_shared = how == How.ERASURE and others.exists()
        note_departure(farmer.cooperative, named(address, farmer.name) if is_shared else address, at)
    if farmer.consent == Consent.WITHDRAWN:
        return
    _record(farmer, Consent.WITHDRAWN, how, note, by, at)
    # Sending checks consent itself. This only spares the outbox from showing them as waiting until morning.
    if Message.objects.filter(farmer=farmer, state=State.QUEUED).update(due_at=timezone.now()):
        wake("messages.send")


@transaction.atomic
def stop_phone(cooperative: Cooperative, phone: str, how: How, at: datetime) -> list[Farmer]:
    """Everyone on this phone leaves, whatever time the STOP bears: any clock may be wrong."""
    note_departure(cooperative, phone, at)
    farmers = list(Farmer.objects.filter(phone=phone))
    # The history must end with it too.
    joined = ConsentEvent.objects.filter(farmer__in=farmers, given=True, how__in=OWN_WORD).first()
    for farmer in farmers:
        withdraw(farmer, how, at=max(at, joined.at) if joined else at)
    return farmers


@transaction.atomic
def _record(farmer: Farmer, consent: Consent, how: str, note: str, by: User | None, at: datetime) -> None:
    farmer.consent, farmer.consent_how = consent, how
    if how in OWN_WORD:
        farmer.phone_failed_at = None
    farmer.save(update_fields=["consent", "consent_how", "phone_failed_at"])
    ConsentEvent.objects.create(
        cooperative=farmer.cooperative,
        farmer=farmer,
        given=consent == Consent.GIVEN,
        how=how,
        note=note,
        recorded_by=by,
        at=at,
    )


def named(address: str, name: str) -> str:
    """Stands for an address where only one person at it is meant."""
    return f"{address}:{name_key(name)}"


def departure_digest(cooperative: Cooperative, address: str) -> str:
    # Not keyed with SECRET_KEY: changing that key would silently forget everyone who left.
    return hashlib.sha256(f"{cooperative.pk}:{address}".encode()).hexdigest()


def note_departure(cooperative: Cooperative, address: str, at: datetime) -> None:
    departure, _ = Departure.objects.get_or_create(
        cooperative=cooperative, digest=departure_digest(cooperative, address), defaults={"at": at}
    )
    Departure.objects.filter(pk=departure.pk, at__lt=at).update(at=at)


def left_at(cooperative: Cooperative, address: str) -> datetime | None:
    """When someone at this address last left, if anyone ever did."""
    departures = Departure.objects.filter(digest=departure_digest(cooperative, address))
    return departures.values_list("at", flat=True).first()


def readers_of(message: Message) -> QuerySet[Farmer]:
    return Farmer.objects.filter(pk__in=readers_by_message([message]).get(message.pk, ()))


def readers_by_message(messages: Sequence[Message]) -> dict[int, list[int]]:
    """The farmers for whom each message stands, and who still want it at its address, if there are any."""
    # Read from the link table first: given a subquery, SQLite walks all of the cooperative's farmers.
    addresses = {message.pk: message.address for message in messages}
    sharers = Message.sharers.through.objects.filter(message__in=addresses).values_list("message", "farmer")
    links = [*((message.pk, message.farmer_id) for message in messages), *sharers]
    willing = consenting().filter(pk__in={farmer for _, farmer in links}).order_by()
    theirs = {pk: ways for pk, *ways in willing.values_list("pk", "phone", "email")}
    found: dict[int, list[int]] = {}
    for message, farmer in links:
        if farmer and addresses[message] in theirs.get(farmer, ()):
            found.setdefault(message, []).append(farmer)
    return found
