"""Back, reload or a double click never repeats what a form did.

`{% csrf_token %}` gives each drawing of a form a random mark. A form that changed something is remembered
by its mark and its answers, so the same form with other answers is a new request. One with no mark, or
from a script that sends X-CSRFToken, is never held back.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db import OperationalError, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from paddywatch.middleware import not_saved
from paddywatch.models import SentForm

FIELD = "sent-once"
HALF = 32  # of a digest: the first names the form, and the second its answers
KEPT = timedelta(days=14)  # as long as a login lasts


class SentOnce:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return self.get_response(request)
        state = vars(request)

        def watch(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            result = execute(sql, *rest)
            if "sent_form" in state and sql.startswith(("INSERT", "UPDATE", "DELETE")):
                # A preview writes too, and then rolls back.
                transaction.on_commit(lambda: state.update(form_wrote=True))
            return result

        with connection.execute_wrapper(watch):
            response = self.get_response(request)
        if claim := state.get("sent_form"):
            # A download leaves its page open, and may be asked for again.
            done = response.status_code < 400 and "Content-Disposition" not in response
            if not (done and state.get("form_wrote")):
                claim.delete()
            else:
                # Only the latest answers are remembered, so that one can go back and change one's mind twice.
                same_form = SentForm.objects.filter(digest__range=(claim.pk[:HALF], claim.pk[:HALF] + "g"))
                same_form.exclude(pk=claim.pk).delete()
                same_form.update(led_to=response.get("Location", ""))
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        # An exempt view reads the body in its own way, so it must be left unread here.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if "X-CSRFToken" in request.headers or FIELD not in request.POST:
            return None
        # Claimed before the view runs, so that of two requests at once only one gets through.
        try:
            claim, is_new = SentForm.objects.get_or_create(digest=_digest(request))
        except OperationalError as error:  # Django shows other middleware only what a view raises.
            return not_saved(request, error)
        if is_new:
            vars(request)["sent_form"] = claim
            return None
        messages.info(request, _("That form was already sent, so it was not done a second time."))
        came_from = request.headers.get("Referer", "")
        ours = url_has_allowed_host_and_scheme(came_from, request.get_host())
        return HttpResponseRedirect(claim.led_to or (came_from if ours else "/"))


def _digest(request: HttpRequest) -> str:
    answers = [answer for answer in request.POST.lists() if answer[0] != "csrfmiddlewaretoken"]
    files = [(file.name, file.size) for _name, chosen in request.FILES.lists() for file in chosen]
    # The CSRF secret changes at each login, after which the same login form is a new one.
    form = request.get_full_path(), request.POST[FIELD], request.META.get("CSRF_COOKIE")
    # Keyed, as the answers may hold a password.
    return "".join(salted_hmac(__name__, repr(part)).hexdigest()[:HALF] for part in (form, (answers, files)))


def forget_old() -> None:
    SentForm.objects.filter(at__lt=timezone.now() - KEPT).delete()
