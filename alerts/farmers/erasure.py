"""Removes personal data. Counts of messages and the dates of consent stay, tied to nobody."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from alerts.farmers import consent
from alerts.models.farmers import Farmer, How, IncomingText, JoinRequest
from alerts.models.messages import FROM_THE_PUBLIC, Attempt, Message
from devices.models.reports import Report
from farm.access import for_each_cooperative
from farm.imports.journal import forget
from farm.imports.running import discard
from farm.models.cooperative import Cooperative
from farm.models.imports import Import, Stage
from farm.models.people import User

KEEP_STRANGERS = timedelta(days=30)


@transaction.atomic
def erase(farmer: Farmer, by: User | None) -> None:
    """An address that another farmer still uses stays on that farmer's messages."""
    consent.withdraw(farmer, How.ERASURE, by=by)
    others = Farmer.objects.exclude(pk=farmer.pk)
    for message in farmer.messages.filter(sharers__isnull=False).distinct():
        message.farmer = heir = message.sharers.earliest("id")
        message.save(update_fields=["farmer"])
        message.sharers.remove(heir)
    farmer.shared_messages.clear()

    addresses = {farmer.phone, farmer.email, *farmer.messages.values_list("address", flat=True)} - {""}
    own = [a for a in addresses if not others.filter(Q(phone=a) | Q(email=a)).exists()]
    _blank(Message.objects.filter(Q(farmer=farmer) | Q(address__in=own, user=None)))
    IncomingText.objects.filter(sender__in=own).update(sender="", body="")
    Report.objects.filter(phone__in=own).update(phone="", body="", is_stop=False)
    JoinRequest.objects.filter(phone__in=addresses).delete()

    forget(farmer)
    farmer.consent_history.update(note="")
    farmer.plots.clear()
    farmer.name = farmer.phone = farmer.email = ""
    farmer.hamlet = None
    farmer.erased_at = timezone.now()
    farmer.save()
    # A list that waits to be saved may name them, in any spelling.
    for source in Import.objects.filter(kind="farmers", stage__in=(Stage.READING, Stage.READY)):
        discard(source)


def forget_strangers() -> None:
    """Numbers that asked for a code or texted in, and never joined."""
    long_ago = timezone.now() - KEEP_STRANGERS

    def clear(cooperative: Cooperative) -> None:
        JoinRequest.objects.filter(created_at__lt=timezone.now() - timedelta(days=1)).delete()
        IncomingText.objects.filter(received_at__lt=long_ago).delete()
        old = Message.objects.filter(purpose__in=FROM_THE_PUBLIC, farmer=None, created_at__lt=long_ago)
        _blank(old.exclude(address=""))

    for_each_cooperative(clear)


def _blank(messages: QuerySet[Message]) -> None:
    Attempt.objects.filter(message__in=messages).update(detail="", provider_id="")
    messages.update(address="", subject="", body="", sent_body="", slots={})
