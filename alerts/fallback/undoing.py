"""Taking back what a node did, from the time at which it may have been in the wrong hands."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db import transaction
from django.db.models import Q, QuerySet

from alerts.fallback.gate import discard
from alerts.fallback.reports import consent_mark
from alerts.fallback.signals_back import SIGNALLED, UNREPORTED
from alerts.farmers.consent import departure_digest
from alerts.farmers.erasure import erase
from alerts.models.farmers import Consent, ConsentEvent, Departure, Farmer, IncomingText
from alerts.models.messages import NOT_FAILED, Attempt, Message, Outcome, Reason, State
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox import attempts, gates
from alerts.outbreaks import deciding
from alerts.sending.drafts import Draft
from alerts.sending.step import Refused
from detection.models import Photo
from detection.totals import lock_plots, recount
from devices.models.nodes import Node
from devices.models.reports import Report
from farm.changes import mark_changed
from farm.models.people import User
from paddyrules.keywords import Intent

_PHOTOS_AT_ONCE = 200


@dataclass(frozen=True)
class Deeds:
    """What reached the server from a node since a time. By the server's clock, since a node can lie."""

    node: Node
    since: datetime

    def reports(self) -> QuerySet[Report]:
        return Report.objects.filter(node=self.node, received_at__gte=self.since)

    def incoming(self) -> QuerySet[Report]:
        """The texts that it passed on in a farmer's name, or that made someone join or leave."""
        matters = Q(phone__in=Farmer.objects.values("phone")) | ~Q(changed={})
        return self._applied(Report.Kind.INCOMING).filter(matters).exclude(phone="")

    def texts(self) -> QuerySet[Attempt]:
        """Those that count as sent, or as perhaps sent, on its word."""
        own = Attempt.objects.filter(node=self.node, outcome__in=NOT_FAILED)
        reported = self._applied(Report.Kind.FALLBACK).values("uuid")
        dated_here = Q(offline=False) | Q(code__in=[SIGNALLED, UNREPORTED])
        return own.filter(Q(dated_here, started_at__gte=self.since) | Q(uuid__in=reported))

    def outbreaks(self) -> QuerySet[Outbreak]:
        """Those that it opened, and that no person has confirmed."""
        named = {report.changed.get("outbreak") for report in self._applied(Report.Kind.FALLBACK)}
        opened = Event.objects.filter(kind=Event.Kind.ADOPTED, at__gte=self.since).values("outbreak")
        return Outbreak.objects.filter(pk__in=named, closed_at=None, confirmed_at=None).filter(pk__in=opened)

    def photos(self) -> QuerySet[Photo]:
        return Photo.objects.filter(node=self.node, received_at__gte=self.since).exclude(plot=None)

    def _applied(self, kind: Report.Kind) -> QuerySet[Report]:
        return self.reports().filter(kind=kind, status=Report.Status.APPLIED)

    @transaction.atomic
    def undo(self, user: User, false: QuerySet[Report]) -> tuple[list[Draft], int]:
        """Gives the corrections to send, and how many of the `false` incoming texts a later word overtook."""
        outbreaks = list(self.outbreaks())
        lock_plots([*(o.plot_id for o in outbreaks), *self.photos().values_list("plot", flat=True)])
        with gates.one_at_a_time(self.node.cooperative):
            overtaken = sum(not _take_back(report, user) for report in false.order_by("-pk"))
            for attempt in self.texts():
                disbelieve(attempt)
        self._applied(Report.Kind.FALLBACK).update(status=Report.Status.UNDONE)
        # A STOP stays on the list of held texts, to be judged by itself.
        discard(self.reports().filter(is_stop=False))
        self._unplace_photos()
        with suppress(Refused):  # none of them is open
            return deciding.dismiss(outbreaks, user), overtaken
        return [], overtaken

    def _unplace_photos(self) -> None:
        """They count for no plot until someone places them again."""
        photos = iter(list(self.photos().only("cooperative", "plot", "day", "sha256")))
        while batch := list(islice(photos, _PHOTOS_AT_ONCE)):
            Photo.objects.filter(pk__in=[photo.pk for photo in batch]).update(plot=None)
            recount(batch)
            mark_changed(self.node.cooperative, {photo.plot_id for photo in batch if photo.plot_id})


def disbelieve(attempt: Attempt) -> None:
    """The message counts as failed, so that a manager can send it again, unless it also went another way."""
    message = Message.objects.select_for_update().get(pk=attempt.message_id)
    Attempt.objects.filter(pk=attempt.pk).update(outcome=Outcome.REFUSED)
    if message.history.filter(outcome__in=NOT_FAILED).exists():
        attempts.derive_state(message)
    else:
        message.sent_at = None
        attempts.end(message, State.FAILED, Reason.REFUSED)


def _take_back(report: Report, user: User) -> bool:
    """The false words leave the inbox and the farmer's history. False if the phone has spoken since."""
    if report.changed:
        if _is_overtaken(report):
            return False
        _restore_consent(report, user)
    IncomingText.objects.filter(source_id=str(report.uuid)).delete()
    Report.objects.filter(pk=report.pk).update(status=Report.Status.UNDONE)
    return True


def _is_overtaken(report: Report) -> bool:
    """A STOP that comes late, bearing an earlier time, leaves no mark on a phone that has already left."""
    since = IncomingText.objects.filter(sender=report.phone, pk__gt=report.changed["text"])
    return consent_mark(report) != report.changed["after"] or since.filter(intent=Intent.STOP).exists()


def _restore_consent(report: Report, user: User) -> None:
    """Only what the text changed: a manager may have added farmers or plots to the phone since."""
    changed, on_phone = report.changed, Farmer.objects.filter(phone=report.phone)
    events, left = changed["before"]
    ConsentEvent.objects.filter(farmer__in=on_phone).exclude(pk__in=events).delete()
    Farmer.plots.through.objects.filter(pk__in=changed["new_links"]).delete()
    for pk, (consent, how) in changed["farmers"].items():
        on_phone.filter(pk=pk).update(consent=consent, consent_how=how)
    made_up = on_phone.filter(pk__in=changed["new_farmers"])
    made_up.update(consent=Consent.NONE, consent_how="")
    for farmer in made_up.filter(name=""):
        erase(farmer, user)
    departure = Departure.objects.filter(digest=departure_digest(report.cooperative, report.phone))
    if left:
        departure.update(at=left)
    else:
        departure.delete()
