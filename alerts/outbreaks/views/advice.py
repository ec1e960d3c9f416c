"""A cooperative's own advice for each problem."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_noop

from alerts.models.sendings import Advice
from alerts.outbreaks.forms import AdviceForm
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right
from paddyrules.wording import standard_advice
from surveys.problems import Problems


@requires(Right.MANAGE)
def advice_list(request: MemberRequest) -> HttpResponse:
    language = request.cooperative.language
    own = {(row.condition, row.language): row.text for row in Advice.objects.all()}
    edited = {condition for condition, _ in own}
    rows = [
        (key, label, own.get((key, language)) or standard_advice(key, language), key in edited)
        for key, label in Problems.current().choices()
    ]
    return render(request, "outbreaks/advice.html", {"rows": rows})


@requires(Right.MANAGE)
def edit_advice(request: MemberRequest, condition: str) -> HttpResponse:
    problems = Problems.current()
    if condition not in problems:
        raise Http404
    form = AdviceForm(request.POST if request.method == "POST" else None, condition)
    if form.is_valid():
        with transaction.atomic():
            Advice.objects.filter(condition=condition).delete()
            Advice.objects.bulk_create(
                Advice(cooperative=request.cooperative, condition=condition, language=language, text=text)
                for language, text in form.own_words().items()
            )
            log(
                request.member,
                gettext_noop("Changed the advice on %(problem)s."),
                problem=problems.label(condition),
            )
        messages.success(request, gettext("The advice is saved."))
        return redirect("outbreaks:advice", request.cooperative.slug)
    context = {
        "form": form,
        "title": gettext("Advice on %(problem)s") % {"problem": problems.label(condition)},
        "intro": gettext(
            "It goes in emails and in “Send advice”. Empty a box to go back to the standard advice."
        ),
        "action": gettext("Save"),
    }
    return render(request, "parts/form_page.html", context)
