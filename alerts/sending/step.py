"""The step between deciding and sending, for any view.

The act is rehearsed in a transaction that is rolled back, so the preview is just what it then does.
"""

from collections.abc import Callable, Sequence

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext

from alerts.sending import errands
from alerts.sending.drafts import WAIT, Draft, dispatch, fingerprint
from alerts.sending.errands import SEEN
from alerts.sending.preview import Preview
from farm.access import MemberRequest

_NOT_ANSWERS = ("csrfmiddlewaretoken", "sent-once", SEEN)


class Refused(Exception):
    """An act cannot be done. The message says why, to the person who tried."""


def check_first(
    request: MemberRequest,
    act: Callable[[], Sequence[Draft]],
    *,
    title: str,
    back: str,
    done: str = "",
    caution: str = "",
) -> HttpResponse:
    """Does `act` and sends what it drafts, once the person has seen exactly that.

    A GET only shows the preview, whose button posts the same answers back. A POST that concerns no farmer
    is done at once, and leads `back` with the message `done`. A worker does either if there are many farmers.
    """
    answers, errand = request.POST if request.method == "POST" else request.GET, errands.errand_of(request)
    try:
        with transaction.atomic(), errands.limited(request):
            drafts = [draft for draft in act() if draft]
            seen = fingerprint(drafts)
            if request.method == "POST" and (not drafts or answers.get(SEEN) == seen):
                sendings = dispatch(drafts, request.user)
                if not sendings and done:
                    messages.success(request, done)
                to = sendings[-1].get_absolute_url() if sendings else back
                if errand:
                    errands.finish(errand, to=to)
                return redirect(to)
            transaction.set_rollback(True)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(back)
    except errands.TooMany:
        response = errands.hand_over(request, title, back)
        if SEEN not in answers:
            vars(request).pop("form_wrote", None)
        return response
    vars(request).pop("form_wrote", None)  # a rehearsal does not count as sending the form
    previews = [Preview(draft) for draft in drafts]
    context = {
        "title": title,
        "back": back,
        "caution": caution,
        "url": request.path,
        "previews": render_to_string(
            "sending/_previews.html", {"previews": previews, "coop": request.cooperative.slug}
        ),
        "people": len(
            {f.pk for draft in drafts for _, farmers, _ in draft.messages.values() for f in farmers}
        ),
        "staff": sum(preview.staff for preview in previews),
        "wait": WAIT.seconds,
        "answers": [
            (name, value) for name, values in answers.lists() if name not in _NOT_ANSWERS for value in values
        ],
        "seen": seen,
    }
    if SEEN in answers:
        messages.warning(
            request, gettext("The words, the people or the cost have changed. Nothing is sent yet.")
        )
    if errand:
        errands.finish(errand, preview=context)
        return HttpResponse()
    return render(request, "sending/check.html", context)
