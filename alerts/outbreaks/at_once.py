"""Texts that go on a model's word, where a cooperative has chosen to tell farmers at once."""

from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from alerts.models.messages import Message, Purpose, State
from alerts.models.outbreaks import Outbreak
from alerts.models.sendings import Addressee, Sending
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import recall
from alerts.outbreaks import lifecycle
from alerts.outbreaks.announcing import draft_suspicion
from alerts.sending.drafts import dispatch
from farm.models.cooperative import Cooperative
from paddyrules.keys import Topic


class Record(NamedTuple):
    """What people made of the outbreaks that photos opened."""

    confirmed: int
    dismissed: int

    @property
    def percent_wrong(self) -> int:
        return round(100 * self.dismissed / max(1, self.confirmed + self.dismissed))


def _from_photos() -> QuerySet[Outbreak]:
    return Outbreak.objects.exclude(origin__in=[Outbreak.Origin.PERSON, Outbreak.Origin.REVIEW])


def record() -> Record:
    wrong = Q(status=Outbreak.Status.DISMISSED, merged_into=None)
    right = Q(confirmed_at__isnull=False) & ~Q(status=Outbreak.Status.DISMISSED)
    return Record(
        **_from_photos().aggregate(confirmed=Count("pk", filter=right), dismissed=Count("pk", filter=wrong))
    )


def waiting() -> QuerySet[Outbreak]:
    """Those whose farmers would have been told by now."""
    return _from_photos().filter(closed_at=None, confirmed_at=None, announced_at=None)


def tell_farmers(outbreak: Outbreak) -> None:
    """Once a person has decided anything about the outbreak, who is told is theirs to decide."""
    if outbreak.origin == Outbreak.Origin.PERSON or outbreak.confirmed_at or outbreak.decisions.exists():
        return
    with one_at_a_time(outbreak.cooperative):  # two plots of one farmer must see each other's texts
        named = bool(lifecycle.named_by_second_opinion([outbreak]))
        draft = draft_suspicion([outbreak], named=named, key=outbreak.key(Topic.ALERT))
        if draft.messages or not outbreak.addressees.exists():
            lifecycle.note_warnings([draft])
            dispatch([draft])


def stop(cooperative: Cooperative) -> int:
    """Cancels those that are still waiting, when the cooperative goes back to deciding first."""
    with one_at_a_time(cooperative):
        return recall(Message.objects.filter(sending__from_photos=True, state=State.QUEUED))


def account_for_node(outbreak: Outbreak) -> None:
    """Lists the farmers whom a node texted by itself, so that they are counted, spared and corrected."""
    reported = outbreak.messages.filter(purpose=Purpose.ALERT, sending=None, farmer__isnull=False)
    messages = list(reported.prefetch_related("sharers"))
    if not messages:
        return
    cooperative, at = outbreak.cooperative, min(message.created_at for message in messages)
    sending = Sending.objects.create(
        cooperative=cooperative, purpose=Purpose.ALERT, from_photos=True, created_at=at, goes_at=at
    )
    farmers = {pk for m in messages for pk in (m.farmer_id, *(sharer.pk for sharer in m.sharers.all())) if pk}
    Addressee.objects.bulk_create(
        Addressee(
            cooperative=cooperative, sending=sending, farmer_id=pk, outbreak=outbreak, plot=outbreak.plot
        )
        for pk in farmers
    )
    reported.update(sending=sending)
