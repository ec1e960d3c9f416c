"""Cancelling messages that wait, and sending again those that failed."""

from collections import defaultdict

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from alerts.farmers.consent import readers_by_message
from alerts.models.messages import ASKED_FOR, GAVE_UP, TO_FARMERS, Message, Purpose, Reason, State
from alerts.models.outbreaks import Outbreak
from alerts.models.sendings import Addressee, LeftOut, Repeat
from alerts.outbox import attempts
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import recall
from alerts.outbreaks.announcing import ONE_WARNING_IN
from alerts.sending import errands, fates
from alerts.sending.drafts import WAIT, Draft, why_unwilling
from alerts.sending.step import Refused, check_first
from farm.access import MemberRequest, across_cooperatives
from farm.background.leases import held
from farm.changes import log
from farm.models.cooperative import Cooperative
from farm.models.people import User


def cancel(cooperative: Cooperative, messages: QuerySet[Message]) -> int:
    with one_at_a_time(cooperative):
        return recall(messages.filter(state=State.QUEUED), Reason.BY_HAND)


class Again(Draft):
    """Messages that have failed, drafted as they would go now. Storing it starts their countdown."""

    def __init__(self, cooperative: Cooperative, messages: QuerySet[Message]) -> None:
        ended = _ended(messages).exclude(repeats__in=Repeat.objects.exclude(due_at=None))
        errands.expect(ended.count)
        failed = list(ended.select_related("farmer").prefetch_related("sharers").order_by("pk"))
        purposes = {message.purpose for message in failed}
        super().__init__(cooperative, purposes.pop() if len(purposes) == 1 else "")
        worth, readers = {message.pk for message in worth_repeating(ended)}, readers_by_message(failed)
        for message in failed:
            self._take(message, message.pk in worth, readers.get(message.pk, []))

    def _take(self, message: Message, is_worth_it: bool, readers: list[int]) -> None:
        farmers = [farmer for farmer in (message.farmer, *message.sharers.all()) if farmer]
        to_farmers, why = message.purpose in TO_FARMERS, ""
        if not is_worth_it:
            why = LeftOut.OVER
        elif readers or not to_farmers:
            quote = self.routes.quote(message.kind, message.address, message.text)
            if quote.refusal:
                self.refusals.add(quote.refusal)
                why = LeftOut.NO_ROUTE
            else:
                # One that has been tried again since the preview has another expiry, and is shown afresh.
                way = message.kind, f"{message.pk} {message.address} {message.expires_at}"
                self.messages[way] = message, [f for f in farmers if f.pk in readers], quote
        for farmer in farmers:
            gone = "" if farmer.pk in readers else why_unwilling(farmer) or LeftOut.NO_ROUTE
            self.addressees.append(Addressee(farmer=farmer, left_out=gone or why))

    def store(self, user: User | None) -> Repeat:
        if user is None:
            raise ValueError("Only a person sends a message again.")
        repeat = Repeat.objects.create(cooperative=self.cooperative, user=user, due_at=timezone.now() + WAIT)
        link = Repeat.messages.through
        link.objects.bulk_create(link(repeat=repeat, message=m) for m, *_ in self.messages.values())
        return repeat


def send_again(request: MemberRequest, messages: QuerySet[Message], back: str) -> HttpResponse:
    def act() -> list[Draft]:
        with one_at_a_time(request.cooperative):
            if not (again := Again(request.cooperative, messages)):
                raise Refused(gettext("There is nothing to send again."))
        log(request.member, gettext_noop("Sent %(count)s messages again."), count=len(again.messages))
        return [again]

    return check_first(request, act, title=gettext("Send again"), back=back)


def repeat_due() -> None:
    """Queues those whose countdown has run out, unless their news has ended meanwhile."""
    with across_cooperatives("one outbox serves all"):
        due = list(Repeat.objects.filter(due_at__lte=timezone.now()).select_related("cooperative"))
    for repeat in due:
        with one_at_a_time(repeat.cooperative):
            if held(repeat).update(due_at=None):
                # A late receipt locks only its message, and must not be overwritten.
                rows = Message.objects.filter(pk__in=repeat.messages.values("pk"))
                list(rows.select_for_update().order_by("pk").values_list("pk"))
                attempts.try_afresh(worth_repeating(rows))


def _ended(messages: QuerySet[Message]) -> QuerySet[Message]:
    ended = messages.filter(state__in=GAVE_UP, due_at=None, recalled=False)
    return ended.exclude(address="").exclude(purpose__in=ASKED_FOR)


def worth_repeating(messages: QuerySet[Message]) -> list[Message]:
    """Those that failed, unless their news is over or another warning has taken their place."""
    ended = _ended(messages)
    resolved = Outbreak.Status.RESOLVED
    over = Q(outbreak__status=resolved) | Q(outbreak__merged_into__status=resolved)
    over &= ~Q(purpose=Purpose.CORRECTION)
    if not (failed := list(ended.exclude(over))):
        return []
    news = ended.filter(purpose__in=(Purpose.ALERT, Purpose.CORRECTION))
    others = list(fates.standing().filter(farmer__in=news.values("farmer")).select_related("sending"))
    known = fates.Fates(row.sending_id for row in others)
    warnings: dict[int | None, list[Addressee]] = defaultdict(list)
    for row in others:
        if not known.never_went(row):
            warnings[row.farmer_id].append(row)
    said: dict[tuple[int | None, int | None], list[Addressee]] = defaultdict(list)
    theirs = Addressee.objects.filter(sending__in=news.values("sending"), farmer__in=news.values("farmer"))
    for row in theirs.filter(left_out="").select_related("sending") if warnings else ():
        said[row.sending_id, row.farmer_id].append(row)

    def is_replaced(message: Message) -> bool:
        rows = said[message.sending_id, message.farmer_id]
        covered = [any(_covers(other, row) for other in warnings[message.farmer_id]) for row in rows]
        # A correction must not contradict any warning that stands.
        return any(covered) and (all(covered) or message.purpose == Purpose.CORRECTION)

    return [message for message in failed if not is_replaced(message)]


def _covers(warning: Addressee, failed: Addressee) -> bool:
    """Whether a warning that went, or will, leaves nothing for one farmer's failed message to say."""
    is_namesake = warning.sending.name == failed.sending.name
    is_alert = failed.sending.purpose == Purpose.ALERT
    if warning.sending_id == failed.sending_id or (failed.sending.condition and not is_namesake):
        return False
    if warning.nearby and not failed.nearby:
        return False
    if warning.sending_id > failed.sending_id:
        return failed.nearby or warning.plot_id == failed.plot_id or (is_alert and is_namesake)
    # An earlier one had failed too when this was written, and has been sent again since.
    is_recent = failed.sending.created_at - warning.sending.created_at < ONE_WARNING_IN
    return is_alert and (warning.outbreak_id == failed.outbreak_id or (failed.nearby and is_recent))
