"""One sending: its countdown and Cancel, and then what became of it for each farmer."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from alerts.models.messages import Message, State
from alerts.models.outbreaks import Outbreak
from alerts.models.sendings import Sending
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
    rows, decision, now = sending.messages.all(), sending.decision, timezone.now()
    listed = rows.select_related("farmer", "user").prefetch_related("sharers").order_by("pk")
    left_out = (
        sending.addressees.exclude(left_out="").select_related("farmer", "plot").order_by("left_out", "pk")
    )
    context = {
        "sending": sending,
        "reach": fates.with_reach([sending])[0][1],
        "seconds_left": round((sending.goes_at - now).total_seconds())
        if sending.is_counting_down(now)
        else 0,
        "waiting": rows.filter(state=State.QUEUED).count(),
        "is_moving": rows.filter(due_at__isnull=False).exists(),
        "failed": len(mending.worth_repeating(rows)),
        "undoable": decision if decision and not deciding.why_final(decision) else None,
        "outbreak": Outbreak.objects.filter(pk__in=sending.addressees.values("outbreak"))
        .order_by("pk")
        .first(),
        "others": fates.with_reach(decision.sendings.exclude(pk=sending.pk)) if decision else [],
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "left_out": left_out[:PAGE_SIZE],
        "left_out_count": left_out.count(),
    }
    return render(request, "sending/detail.html", context)


@requires(Right.MANAGE)
@require_POST
def mend_sending(request: MemberRequest, sending_id: int) -> HttpResponse:
    sending = get_object_or_404(Sending, pk=sending_id)
    _mend(request, sending.messages.all())
    return redirect(sending)


@requires(Right.MANAGE)
@require_POST
def mend_message(request: MemberRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message, pk=message_id)
    _mend(request, Message.objects.filter(pk=message.pk))
    return redirect("outbox:detail", request.cooperative.slug, message.pk)


def _mend(request: MemberRequest, rows: QuerySet[Message]) -> None:
    if "again" in request.POST:
        count = mending.send_again(request.cooperative, rows)
        entry, said = (
            gettext_noop("Sent %(count)s messages again."),
            _("Messages that will be sent again: %(count)d."),
        )
    else:
        count = mending.cancel(request.cooperative, rows)
        entry, said = gettext_noop("Cancelled %(count)s messages."), _("Messages cancelled: %(count)d.")
    if count:
        log(request.member, entry, count=count)
    messages.add_message(request, messages.SUCCESS if count else messages.WARNING, said % {"count": count})
