from datetime import timedelta
from typing import Any

from django.core.paginator import Page
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from alerts.models.messages import FROM_THE_PUBLIC, GAVE_UP, Kind, Message, Purpose
from alerts.models.notices import Notice
from alerts.models.policy import AlertPolicy
from alerts.outbox.budget import segments_this_month
from alerts.outbox.forms import LEFT_OUT, LogFilter, TestForm
from alerts.outbox.queueing import queue_test
from alerts.outbox.routing import Routes
from alerts.routes.doubts import in_doubt
from alerts.sending.mending import worth_repeating
from devices.fleet import AWAITS_TRUST, modems_in_reach
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.views.pages import page_of

PAGE_SIZE = 50
SHOW_FAILURES_FOR = timedelta(days=7)
MOST_TESTS_A_DAY = 20


def _page(request: MemberRequest, rows: QuerySet[Any]) -> Page[Any]:
    return page_of(request, rows, PAGE_SIZE)


def _messages() -> QuerySet[Message]:
    return Message.objects.select_related("farmer", "user").prefetch_related("sharers")


@requires(Right.MANAGE)
def log(request: MemberRequest) -> HttpResponse:
    form = LogFilter(request.GET)
    only_left_out = request.GET.get("state") == LEFT_OUT
    context = {
        "form": form,
        "page": _page(request, form.left_out() if only_left_out else form.narrow(_messages())),
        "only_left_out": only_left_out,
        "left_out_count": 0 if only_left_out else form.left_out().count(),
        "segments": segments_this_month(request.cooperative),
        "budget": AlertPolicy.of(request.cooperative).monthly_segment_budget,
    }
    return render(request, "outbox/log.html", context)


@requires(Right.MANAGE)
def waiting(request: MemberRequest) -> HttpResponse:
    failed = Q(state__in=GAVE_UP, created_at__gt=timezone.now() - SHOW_FAILURES_FOR)
    rows = _messages().filter(Q(due_at__isnull=False) | (failed & ~Q(purpose__in=FROM_THE_PUBLIC)))
    context = {
        "page": _page(request, rows),
        "providers": Routes(request.cooperative).providers(Kind.SMS),
        "doubts": in_doubt().count(),
        "modems": modems_in_reach(request.cooperative).count(),
        "untrusted": Node.objects.filter(AWAITS_TRUST).count(),
    }
    return render(request, "outbox/waiting.html", context)


@requires(Right.MANAGE)
def detail(request: MemberRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(_messages(), pk=message_id)
    context = {
        "row": message,
        "history": message.history.select_related("node"),
        "can_repeat": worth_repeating(Message.objects.filter(pk=message.pk)),
    }
    return render(request, "outbox/detail.html", context)


@requires(Right.MANAGE)
def test(request: MemberRequest) -> HttpResponse:
    form = TestForm(request.cooperative, request.POST or None, initial={"to": request.user.phone})
    if form.is_valid():
        today = Message.objects.filter(
            purpose=Purpose.TEST, only_through=None, created_at__gt=timezone.now() - timedelta(days=1)
        )
        if today.count() < MOST_TESTS_A_DAY:
            kind, address = form.cleaned_data["to"]
            message = queue_test(request.cooperative, kind, address, request.user)
            return redirect("outbox:detail", request.cooperative.slug, message.pk)
        form.add_error(None, _("At most %(count)d tests can be sent in a day.") % {"count": MOST_TESTS_A_DAY})
    context = {
        "form": form,
        "title": _("Send a test"),
        "intro": _(
            "It takes the same queue and routes as a warning, and costs the same. Quiet hours do not hold it."
        ),
        "action": _("Send"),
    }
    return render(request, "parts/form_page.html", context)


@requires(Right.VIEW)
def notices(request: MemberRequest) -> HttpResponse:
    mine = Notice.objects.filter(user=request.user)
    context = {"page": _page(request, mine), "newest_unread": mine.filter(read_at=None).first()}
    return render(request, "outbox/notices.html", context)


@requires(Right.VIEW)
@require_POST
def mark_read(request: MemberRequest) -> HttpResponse:
    # Only up to the newest that the page showed: one that arrived since has not been read.
    newest = request.POST.get("newest", "")
    if newest.isdecimal() and len(newest) < 19:
        Notice.objects.filter(user=request.user, read_at=None, pk__lte=newest).update(read_at=timezone.now())
    return redirect("outbox:notices", request.cooperative.slug)
