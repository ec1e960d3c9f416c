"""Acts on texts from farmers, whether they came through a provider or a node's modem."""

from contextlib import nullcontext
from datetime import datetime, timedelta
from uuid import UUID

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.farmers import consent, kept_stops
from alerts.farmers.joining import enrol
from alerts.inbox import reports
from alerts.models.farmers import Consent, Farmer, How, IncomingText
from alerts.models.messages import Kind, Message, Purpose
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.notices import notify_staff
from alerts.outbox.queueing import queue, worded
from alerts.outbox.routing import last_day
from devices.models.nodes import Node
from devices.placements import plot_at
from farm.access import across_cooperatives, working_for
from farm.accounts.phone_numbers import is_in_region
from farm.land.codes import PlotCodes
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from paddyrules.keywords import Intent, Keyword, is_personal_number, read_keyword
from paddyrules.replies import Reply

# A day's allowances. The first also ends a loop with a phone that answers automatically.
MOST_REPLIES_A_PHONE = 5
MOST_REPLIES = 200
REPLY_LIFETIME = timedelta(hours=1)


def receive_from_modem(
    node: Node, *, text_id: UUID, sender: str, body: str, received_at: datetime, answered: bool = False
) -> None:
    """`answered` says that the node, being offline, has already replied."""
    received_at = min(received_at, timezone.now())
    text = IncomingText(source_id=str(text_id), sender=sender, body=body, received_at=received_at)
    with one_at_a_time(node.cooperative):
        keyword, plot = read_keyword(body), None
        if keyword and keyword.intent is Intent.JOIN:
            plot = _find_plot(keyword.plot_code) if keyword.plot_code else plot_at(node, received_at)
        _receive(node.cooperative, text, keyword, plot, answer=not answered, through=node)


def receive_from_route(
    channel: str,
    cooperative: Cooperative | None,
    *,
    source_id: str,
    sender: str,
    body: str,
    keyword: Keyword | None,
    answer: bool = True,
    received_at: datetime | None = None,
) -> None:
    """With no cooperative it came to the number that all share, so STOP leaves every one of them."""
    is_stop = keyword and keyword.intent is Intent.STOP and is_personal_number(sender)
    with kept_stops.keeping(sender, cooperative) if is_stop else nullcontext():
        code = keyword.plot_code if keyword else ""
        if cooperative:
            with working_for(cooperative):
                cooperatives, plot = [cooperative], _find_plot(code) if code else None
        else:
            cooperatives, plot = _addressees(sender, code)
        at = min(received_at or timezone.now(), timezone.now())
        for each in cooperatives:
            text = IncomingText(source_id=source_id[:64], sender=sender, body=body, received_at=at)
            with one_at_a_time(each):
                _receive(each, text, keyword, plot, answer=answer and each == cooperatives[0], by=channel)


def _addressees(sender: str, code: str) -> tuple[list[Cooperative], Plot | None]:
    with across_cooperatives("a text to the shared number names no cooperative"):
        known = Farmer.objects.filter(phone=sender).exclude(phone="").values("cooperative")
        cooperatives = list(Cooperative.objects.filter(pk__in=known).order_by("id"))
        plot = _find_shared_plot(code, cooperatives) if code else None
    if plot:
        return [plot.cooperative], plot
    if not cooperatives and Cooperative.objects.count() == 1:
        return list(Cooperative.objects.all()), None
    return cooperatives, None


def _find_plot(code: str, **where: object) -> Plot | None:
    plots = Plot.objects.filter(archived_at=None, **where).only("code", "cooperative")
    return PlotCodes(plots).find(code)


def _find_shared_plot(code: str, known: list[Cooperative]) -> Plot | None:
    plain, star, number = code.rpartition("*")
    if star and number.isdecimal() and len(number) < 10:
        return _find_plot(plain.strip(), cooperative=int(number))
    return _find_plot(code, cooperative__in=known) or _find_plot(code)


def _receive(
    cooperative: Cooperative,
    text: IncomingText,
    keyword: Keyword | None,
    plot: Plot | None,
    *,
    answer: bool,
    through: Node | None = None,
    by: str = "",
) -> None:
    if IncomingText.objects.filter(source_id=text.source_id).exists():
        return
    phone, at = text.sender, text.received_at
    keyword = keyword if is_personal_number(phone) else None
    text.cooperative, text.intent = cooperative, keyword.intent if keyword else ""
    text.sender, text.body = (value.replace("\0", "") for value in (phone[:32], text.body[:500]))
    text.save()
    farmers = list(Farmer.objects.filter(phone=phone).order_by("id")) if is_personal_number(phone) else []
    if keyword is None:
        if farmers:
            _tell_managers(cooperative)
        return
    if not farmers and not is_in_region(phone, cooperative.phone_region):
        return  # A foreign number may be one that earns money from replies.
    reply = _act(cooperative, phone, keyword, plot, farmers, at)
    if reply and answer and _may_reply(phone):
        farmer = Farmer.objects.filter(phone=phone).order_by("id").first()
        language = farmer.language if farmer else keyword.language
        queue(
            cooperative,
            key=f"reply:{text.source_id}",
            kind=Kind.SMS,
            address=phone,
            body=worded(reply, cooperative, language, plot=plot.code if plot else "").body,
            purpose=Purpose.REPLY,
            lifetime=REPLY_LIFETIME,
            farmer=farmer,
            only_through=through,
            only_by=by,  # It tells them what to text back, so it must come from the number that they texted.
        )


def _act(
    cooperative: Cooperative,
    phone: str,
    keyword: Keyword,
    plot: Plot | None,
    farmers: list[Farmer],
    at: datetime,
) -> Reply | None:
    if keyword.intent is Intent.HELP:
        return Reply.HELP
    if keyword.intent is Intent.STOP:
        return Reply.STOPPED if consent.stop_phone(cooperative, phone, How.KEYWORD, at) else None
    if (left := consent.left_at(cooperative, phone)) and left > at:
        return None  # An offline node reports this late, and they have left since.
    if keyword.intent is Intent.START:
        return _resume(farmers, at)
    if plot is None or plot.archived_at:
        return Reply.WHICH_PLOT
    enrol(plot, phone, language=keyword.language, how=How.KEYWORD, at=at)
    return Reply.JOINED


def _resume(farmers: list[Farmer], at: datetime) -> Reply:
    """START undoes this phone's STOP. It does not speak for a relative who left in another way."""
    if not farmers:
        return Reply.HELP
    on_phone = [
        f for f in farmers if f.consent == Consent.GIVEN or f.consent_how in (How.KEYWORD, How.PROVIDER)
    ]
    for farmer in on_phone or farmers:
        if farmer.consent != Consent.GIVEN:
            consent.give(farmer, How.KEYWORD, at=at)
    return Reply.RESUMED


def _tell_managers(cooperative: Cooperative) -> None:
    """It may be "stop" in their own words. The notice names nobody, because it outlives an erasure."""
    oldest = reports.waiting().earliest("id")  # Once that is dealt with, the next report is news again.
    notify_staff(
        cooperative,
        key=f"received:{cooperative.today()}:{oldest.pk}",
        subject=lambda: _("A farmer has sent a text that needs a person"),
        body=lambda: _(
            "It holds no keyword. They may have seen a problem, want help, or want no more warnings."
        ),
        url=reverse("outbox:received", args=[cooperative.slug]),
    )


def _may_reply(phone: str) -> bool:
    today = Message.objects.filter(purpose=Purpose.REPLY, created_at__range=last_day(timezone.now()))
    return today.filter(address=phone).count() < MOST_REPLIES_A_PHONE and today.count() < MOST_REPLIES
