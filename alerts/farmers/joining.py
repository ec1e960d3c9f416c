"""Joining from a poster. Anyone can ask for a code, so asking is limited in every way that costs money."""

import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from alerts.farmers import consent
from alerts.farmers.searching import name_key
from alerts.models.farmers import Consent, Farmer, How, JoinRequest
from alerts.models.messages import NEVER_WENT, Kind, Message, Purpose
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.notices import notify_staff
from alerts.outbox.queueing import columns, queue, worded
from alerts.outbox.routing import can_text
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Role
from paddyrules.replies import Reply

CODE_LIFETIME = timedelta(minutes=15)
MOST_GUESSES = 5
ANOTHER = "another"
# In any 24 hours. A whole village meeting may share one network address.
MOST_CODES_A_PHONE = 3
MOST_CODES_A_VISITOR = 30
MOST_CODES = 100


def request_code(plot: Plot, *, name: str, phone: str, language: str, network_address: str) -> JoinRequest:
    """Raises ValidationError, with words for the farmer, if no code may be sent."""
    cooperative = plot.cooperative
    visitor = salted_hmac("join", network_address, algorithm="sha256").hexdigest()
    with one_at_a_time(cooperative):
        today = JoinRequest.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
        spent = today.count()
        if spent >= MOST_CODES or not can_text(cooperative):
            raise ValidationError(_("No code can be sent just now. Ask the office to add you."))
        if (
            today.filter(phone=phone).count() >= MOST_CODES_A_PHONE
            or today.filter(visitor=visitor).count() >= MOST_CODES_A_VISITOR
        ):
            raise ValidationError(
                _("Too many codes were asked for. Try tomorrow, or ask the office to add you.")
            )
        # On a weak signal people tap twice, and cannot tell which text belongs to the page that they see.
        earlier = _live().filter(plot=plot, phone=phone, confirmed_at=None).first()
        request = JoinRequest.objects.create(
            cooperative=cooperative,
            plot=plot,
            name=name,
            phone=phone,
            language=language,
            visitor=visitor,
            code=earlier.code if earlier else f"{secrets.randbelow(10**6):06d}",
        )
        queue(
            cooperative,
            key=f"code:{request.pk}",
            kind=Kind.SMS,
            address=phone,
            **columns(worded(Reply.CODE, cooperative, language, plot=plot.code, code=request.code)),
            purpose=Purpose.CODE,
            lifetime=CODE_LIFETIME,
        )
        if spent + 1 == MOST_CODES:
            _tell_admins(cooperative)
        return request


class WhoIsIt(Exception):
    """The code is right, but the phone is listed under other names than the one that was typed."""

    def __init__(self, farmers: list[Farmer]) -> None:
        self.farmers = farmers


def confirm(request: JoinRequest, code: str, who: str = "") -> None:
    """Raises ValidationError for a wrong or stale code, and WhoIsIt until `who` is one of them or ANOTHER."""
    # Counted first and outside the transaction, so that a wrong guess is never rolled back.
    if not _live().filter(pk=request.pk).update(guesses=F("guesses") + 1):
        raise ValidationError(_("This code no longer works. Start again to get a new one."))
    if not constant_time_compare(code, request.code):
        raise ValidationError(_("That is not the code that was sent. Check it and try again."))
    on_phone = list(Farmer.objects.filter(phone=request.phone).order_by("id"))
    chosen = next((farmer for farmer in on_phone if str(farmer.pk) == who), None)
    if on_phone and not chosen and who != ANOTHER and not _called(request.name, on_phone):
        JoinRequest.objects.filter(pk=request.pk).update(guesses=F("guesses") - 1)
        raise WhoIsIt(on_phone)
    now = timezone.now()
    with one_at_a_time(request.cooperative):
        if JoinRequest.objects.filter(pk=request.pk, confirmed_at=None).update(confirmed_at=now):
            enrol(
                request.plot,
                request.phone,
                name=chosen.name if chosen else request.name,
                language=request.language,
                how=How.POSTER,
                at=now,
            )


def enrol(plot: Plot, phone: str, *, name: str = "", language: str, how: How, at: datetime) -> Farmer:
    """Adds the plot to whoever this is, once the phone has been shown to be theirs."""
    on_phone = Farmer.objects.filter(phone=phone).order_by("id")
    if name:
        farmer = _called(name, on_phone)
    else:
        farmer = (
            on_phone.filter(plots=plot).first()
            or on_phone.filter(consent=Consent.GIVEN).first()
            or on_phone.first()
        )
    if farmer is None:
        farmer = consent.add_farmer(plot.cooperative, name=name, phone=phone, language=language, how="")
    elif name:
        farmer.name, farmer.language = farmer.name or name, language
        farmer.save(update_fields=["name", "language"])
    farmer.plots.add(plot)
    consent.give(farmer, how, note=plot.code, at=at)
    return farmer


def code_has_failed(request: JoinRequest) -> bool:
    return Message.objects.filter(key=f"code:{request.pk}", state__in=NEVER_WENT).exists()


def _called(name: str, farmers: Iterable[Farmer]) -> Farmer | None:
    """One who joined by text has no name yet."""
    return next((farmer for farmer in farmers if name_key(farmer.name) in (name_key(name), "")), None)


def _live() -> QuerySet[JoinRequest]:
    return JoinRequest.objects.filter(guesses__lt=MOST_GUESSES, created_at__gt=timezone.now() - CODE_LIFETIME)


def _tell_admins(cooperative: Cooperative) -> None:
    notify_staff(
        cooperative,
        key=f"codes:{cooperative.today()}",
        roles=[Role.ADMIN],
        subject=lambda: _("Posters have used up the day's codes"),
        body=lambda: (
            _("Posters have sent %(count)d codes in a day, so no more go for now. Warnings still go.")
            % {"count": MOST_CODES}
        ),
        url=reverse("outbox:log", args=[cooperative.slug]),
    )
