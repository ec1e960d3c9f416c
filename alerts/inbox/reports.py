"""A listed farmer's text that holds no keyword is a report. Staff make a task of it, or answer it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.models.farmers import Consent, Farmer, IncomingText
from alerts.models.messages import GAVE_UP, Kind, Message, Purpose, State
from alerts.outbox.queueing import queue, set_aside
from alerts.outbox.routing import Routes
from alerts.outbreaks.situation import sender_of
from detection.names import CONDITION_LABELS
from farm.models.land import Plot
from farm.models.people import Member
from paddyrules.catalogue import bare_name, keys_by_name
from paddyrules.keywords import plot_key
from paddyrules.wording import Text, broadcast_text
from surveys import tasks
from surveys.models import Task

MOST_ANSWERS_A_DAY = 10
LONGEST_NAME = 5  # words


@dataclass(frozen=True)
class Row:
    text: IncomingText
    farmers: list[Farmer]
    plots: list[Plot]  # theirs, with any that the text names first
    condition: str
    answers: list[Message]

    @property
    def is_report(self) -> bool:
        return bool(self.farmers and not self.text.intent)

    @property
    def problem(self) -> str:
        return str(CONDITION_LABELS.get(self.condition, ""))

    @property
    def reader(self) -> Farmer | None:
        return next((farmer for farmer in self.farmers if farmer.consent == Consent.GIVEN), None)


def waiting() -> QuerySet[IncomingText]:
    listed = Farmer.objects.exclude(phone="").values("phone")
    return IncomingText.objects.filter(intent="", handled_at=None, sender__in=listed)


def rows(texts: Iterable[IncomingText]) -> list[Row]:
    texts = list(texts)
    senders = {text.sender for text in texts} - {""}
    plots = Prefetch(
        "plots", Plot.objects.filter(archived_at=None).only("code", "cooperative").order_by("code")
    )
    farmers, answers = defaultdict(list), defaultdict(list)
    for farmer in Farmer.objects.filter(phone__in=senders).order_by("id").prefetch_related(plots):
        farmers[farmer.phone].append(farmer)
    for answer in Message.objects.filter(address__in=senders, purpose=Purpose.ANSWER).order_by("id"):
        answers[answer.key.split(":")[1]].append(answer)
    names = keys_by_name()
    return [
        Row(
            text,
            farmers[text.sender],
            _plots(text.body, farmers[text.sender]),
            _condition(text.body, names),
            answers[str(text.pk)],
        )
        for text in texts
    ]


@transaction.atomic
def make_task(member: Member, row: Row, plot: Plot) -> None:
    """The task holds none of the farmer's words, since it outlives an erasure."""
    task = tasks.ask(plot, row.condition, reason=Task.Reason.REPORT, user=member.user)
    IncomingText.objects.filter(pk=row.text.pk).update(task=task, handled_at=timezone.now())


@transaction.atomic
def reopen(member: Member, text: IncomingText) -> None:
    """Its task goes too, unless that is done or another report shares it."""
    IncomingText.objects.filter(pk=text.pk).update(task=None, handled_at=None)
    if text.task_id and not IncomingText.objects.filter(task=text.task_id).exists():
        tasks.close(Task.objects.filter(pk=text.task_id), Task.State.CANCELLED, member.user)


def answer(member: Member, row: Row, words: str) -> None:
    """Raises ValidationError, with the reason, if it cannot go."""
    farmer, phone = row.reader, row.text.sender
    if farmer is None:
        raise ValidationError(_("They take no messages, so call them instead."))
    lately = Message.objects.filter(address=phone, created_at__gt=timezone.now() - timedelta(days=1))
    if lately.filter(purpose=Purpose.ANSWER).count() >= MOST_ANSWERS_A_DAY:
        raise ValidationError(_("They have had many answers today, so call them instead."))
    routes = Routes(member.cooperative)
    body = broadcast_text(sender_of(routes.policy), words, farmer.language, farmer.unaccented)
    if refusal := routes.quote(Kind.SMS, phone, Text(body)).refusal:
        raise ValidationError(refusal)
    # A second press sends nothing more, unless the first came to nothing.
    key = f"answer:{row.text.pk}:{hashlib.sha256(body.encode()).hexdigest()[:12]}"
    set_aside(Message.objects.filter(key=key, due_at=None, state__in=(*GAVE_UP, State.CANCELLED)))
    queue(
        member.cooperative,
        key=key,
        kind=Kind.SMS,
        address=phone,
        body=body,
        purpose=Purpose.ANSWER,
        farmer=farmer,
    )


def _plots(body: str, farmers: list[Farmer]) -> list[Plot]:
    theirs = list(dict.fromkeys(plot for farmer in farmers for plot in farmer.plots.all()))
    words = set(map(plot_key, body.split()))
    named = [plot for plot in theirs if plot_key(plot.code) in words]
    return named + [plot for plot in theirs if plot not in named]


def _condition(body: str, names: dict[str, str]) -> str:
    """The one problem that the text names. "Neck blast" does not name blast as well."""
    words, found, start = re.findall(r"\w+", body), set(), 0
    while start < len(words):
        phrases = (
            (size, bare_name(" ".join(words[start : start + size]))) for size in range(LONGEST_NAME, 0, -1)
        )
        size, key = next(((size, names[name]) for size, name in phrases if name in names), (1, ""))
        found.add(key)
        start += size
    found.discard("")
    return found.pop() if len(found) == 1 else ""
