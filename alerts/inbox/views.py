from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from alerts.inbox import reports
from alerts.models.farmers import IncomingText
from farm.access import MemberRequest, requires
from farm.models.people import Right

PAGE_SIZE = 25


class AnswerForm(forms.Form):
    words = forms.CharField(
        label=_("Your answer"),
        max_length=300,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("The cooperative's name and the way to stop are added. It waits out quiet hours."),
    )


@requires(Right.MANAGE)
def received(request: MemberRequest) -> HttpResponse:
    texts = IncomingText.objects.alias(waits=Q(pk__in=reports.waiting().values("pk"))).select_related(
        "task__plot"
    )
    page = Paginator(texts.order_by("-waits", "-received_at", "-id"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    return render(request, "inbox/received.html", {"page": page, "rows": reports.rows(page)})


@requires(Right.MANAGE)
def report(request: MemberRequest, incoming_id: int) -> HttpResponse:
    (row,) = reports.rows([get_object_or_404(IncomingText, pk=incoming_id)])
    if not row.is_report:
        raise Http404
    form = AnswerForm(request.POST if "words" in request.POST else None)
    if request.method == "POST" and _act(request, row, form):
        return redirect("outbox:received", request.cooperative.slug)
    return render(request, "inbox/answer.html", {"row": row, "form": form})


def _act(request: MemberRequest, row: reports.Row, form: AnswerForm) -> bool:
    unhandled = IncomingText.objects.filter(pk=row.text.pk, handled_at=None)
    if plot := next((plot for plot in row.plots if str(plot.pk) == request.POST.get("plot")), None):
        if not row.text.task_id:
            reports.make_task(request.member, row, plot)
            messages.success(request, gettext("Plot %(plot)s is on the list of tasks.") % {"plot": plot.code})
    elif "done" in request.POST:
        unhandled.update(handled_at=timezone.now())
    elif "undo" in request.POST:
        reports.reopen(request.member, row.text)
    elif form.is_bound:
        try:
            if form.is_valid():
                reports.answer(request.member, row, form.cleaned_data["words"])
        except ValidationError as error:
            form.add_error(None, error)
    return not form.errors
