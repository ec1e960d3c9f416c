"""One sending: its countdown and Cancel, and then what became of it for each farmer."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from alerts.models.messages import Message, State
from alerts.models.outbreaks import Outbreak
from alerts.models.sendings import Errand, Repeat, Sending
from alerts.outbreaks import deciding
from alerts.sending import fates, mending
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right

PAGE_SIZE = 50


@requires(Right.MANAGE)
def sendings(request: MemberRequest) -> HttpResponse:
    page = Paginator(Sending.objects.select_related("user"), 20).get_page(request.GET.get("page"))
    return render(request, "sending/list.html", {"page": page, "sendings": fates.with_reach(page)})


@requires(Right.MANAGE)
def detail(request: MemberRequest, sending_id: int) -> HttpResponse:
    sending = get_object_or_404(Sending.objects.select_related("decision", "user"), pk=sending_id)
    rows, decision = sending.messages.all(), sending.decision
    left_out = (
        sending.addressees.exclude(left_out="").select_related("farmer", "plot").order_by("left_out", "pk")
    )
    context = _progress(request, rows)
    if context["waiting"] and sending.is_counting_down(timezone.now()):
        context["seconds_left"] = _seconds_until(sending.goes_at)
    context |= {
        "sending": sending,
        "reach": fates.with_reach([sending])[0][1],
        "failed": len(mending.worth_repeating(rows)),
        "undoable": decision if decision and not deciding.why_final(decision) else None,
        "outbreak": Outbreak.objects.filter(pk__in=sending.addressees.values("outbreak"))
        .order_by("pk")
        .first(),
        "others": fates.with_reach(decision.sendings.exclude(pk=sending.pk)) if decision else [],
        "left_out": left_out[:PAGE_SIZE],
        "left_out_count": left_out.count(),
    }
    return render(request, "sending/detail.html", context)


def _progress(request: MemberRequest, rows: QuerySet[Message]) -> dict[str, Any]:
    counts = rows.aggregate(
        waiting=Count("pk", filter=Q(state=State.QUEUED)),
        ended=Count("pk", filter=Q(due_at=None)),
        is_moving=Count("due_at"),
        is_going=Count("pk", filter=Q(due_at__lte=timezone.now())),
    )
    listed = rows.select_related("farmer", "user").prefetch_related("sharers").order_by("pk")
    return counts | {
        "seconds_left": 0,
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
    }


def _seconds_until(moment: datetime) -> int:
    return max(0, round((moment - timezone.now()).total_seconds()))


@requires(Right.MANAGE)
def repeat(request: MemberRequest, repeat_id: int) -> HttpResponse:
    """A POST cancels it."""
    repeat = get_object_or_404(Repeat, pk=repeat_id)
    if request.method == "POST":
        if Repeat.objects.filter(pk=repeat.pk).exclude(due_at=None).update(due_at=None, cancelled=True):
            log(request.member, gettext_noop("Cancelled %(count)s messages."), count=repeat.messages.count())
        elif not repeat.cancelled:
            _cancel(request, repeat.messages.all())
        return redirect(repeat)
    context = _progress(request, repeat.messages.all()) | {"repeat": repeat}
    if repeat.due_at:
        context |= {
            "seconds_left": _seconds_until(repeat.due_at),
            "is_moving": True,
            "is_going": True,
            "ended": 0,
        }
    return render(request, "sending/repeat.html", context)


@requires(Right.MANAGE)
def errand(request: MemberRequest, errand_id: int) -> HttpResponse:
    """Waits for the worker, and then is the page that it would have been at once. A POST cancels it."""
    mine = Errand.objects.filter(pk=errand_id, user=request.user)
    if request.method == "POST":
        with transaction.atomic():
            if waiting := mine.exclude(due_at=None).select_for_update().first():
                waiting.delete()
                messages.info(request, _("It is cancelled. Nothing was sent."))
                return redirect(waiting.back)
    errand = get_object_or_404(mine)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={} if errand.due_at else {"HX-Refresh": "true"})
    if errand.due_at:
        return render(request, "sending/errand.html", {"errand": errand})
    # The page may be fetched twice before any is shown, and each thing is to be said once.
    unshown = [(message.level, message.message) for message in messages.get_messages(request)]
    for level, words in dict.fromkeys([*unshown, *map(tuple, errand.result.get("said", ()))]):
        messages.add_message(request, level, words)
    if preview := errand.result.get("preview"):
        return render(request, "sending/check.html", preview)
    return redirect(errand.result["to"])


@requires(Right.MANAGE)
@require_POST
def mend_sending(request: MemberRequest, sending_id: int) -> HttpResponse:
    sending = get_object_or_404(Sending, pk=sending_id)
    return _mend(request, sending.messages.all(), sending.get_absolute_url())


@requires(Right.MANAGE)
@require_POST
def mend_message(request: MemberRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message, pk=message_id)
    back = reverse("outbox:detail", args=[request.cooperative.slug, message.pk])
    return _mend(request, Message.objects.filter(pk=message.pk), back)


def _mend(request: MemberRequest, rows: QuerySet[Message], back: str) -> HttpResponse:
    if "again" in request.POST:
        return mending.send_again(request, rows, back)
    _cancel(request, rows)
    return redirect(back)


def _cancel(request: MemberRequest, rows: QuerySet[Message]) -> None:
    if count := mending.cancel(request.cooperative, rows):
        log(request.member, gettext_noop("Cancelled %(count)s messages."), count=count)
    said = _("Messages cancelled: %(count)d.") % {"count": count}
    messages.add_message(request, messages.SUCCESS if count else messages.WARNING, said)
