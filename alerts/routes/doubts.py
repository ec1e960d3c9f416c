"""Messages of which nobody knows whether they went, and the one button that sends them again."""

from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from alerts.models.messages import ASKED_FOR, Message, Reason, State
from alerts.outbox import attempts
from alerts.outbox.gates import one_at_a_time
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right

# After that, a warning is old news.
OFFERED_FOR = timedelta(days=3)
PAGE_SIZE = 50


def in_doubt() -> QuerySet[Message]:
    ended = Message.objects.filter(state=State.UNKNOWN, due_at=None, recalled=False).exclude(
        reason=Reason.RESTORED
    )
    return ended.filter(created_at__gt=timezone.now() - OFFERED_FOR).exclude(purpose__in=ASKED_FOR)


@requires(Right.MANAGE)
def doubts(request: MemberRequest) -> HttpResponse:
    rows = in_doubt().exclude(address="")
    if request.method == "POST":
        # Only what the page showed: not a later doubt, nor one of these that has since been tried again.
        newest = request.POST.get("newest", "")
        shown = rows.exclude(history__id__gt=int(newest) if newest.isdecimal() and len(newest) < 19 else 0)
        with one_at_a_time(request.cooperative):
            again = list(shown.select_for_update())
            for message in again:
                attempts.try_afresh(message)
            if again:
                log(request.member, gettext_noop("Sent %(count)s messages again."), count=len(again))
        messages.success(request, _("Messages that will be sent again: %(count)d.") % {"count": len(again)})
        return redirect("outbox:waiting", request.cooperative.slug)
    listed = rows.select_related("farmer", "user").prefetch_related("sharers")
    context = {
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "newest": rows.aggregate(newest=Max("history__id"))["newest"],
    }
    return render(request, "routes/doubts.html", context)
