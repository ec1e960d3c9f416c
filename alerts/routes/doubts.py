"""Messages of which nobody knows whether they went, and the one button that sends them again."""

from datetime import timedelta

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from alerts.models.messages import ASKED_FOR, Message, Reason, State
from alerts.sending.mending import send_again
from farm.access import MemberRequest, requires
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
        return send_again(request, rows, request.path)
    listed = rows.select_related("farmer", "user").prefetch_related("sharers")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "routes/doubts.html", {"page": page})
