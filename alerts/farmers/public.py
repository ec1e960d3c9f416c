"""The pages that farmers open with no login: joining from a poster, and leaving from an email."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt

from alerts.farmers import consent, joining, kept_stops
from alerts.farmers.forms import CodeForm, JoinForm
from alerts.farmers.links import join_path, signed_id
from alerts.farmers.numbers import text_in_number
from alerts.models.farmers import Consent, Farmer, How, JoinRequest
from alerts.models.policy import AlertPolicy
from farm.access import across_cooperatives, public, working_for
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from paddyrules.languages import pack_of


@contextmanager
def _speaking(cooperative: Cooperative, language: str) -> Iterator[dict[str, Any]]:
    """Gives what every one of these pages shows."""
    with working_for(cooperative), translation.override(language):
        yield {
            "cooperative": cooperative,
            "help_phone": AlertPolicy.of(cooperative).help_phone,
            "text_number": text_in_number(cooperative),
            "stop_text": pack_of(language).keywords.stop_word,
        }


@public
def join(request: HttpRequest, token: str) -> HttpResponse:
    with across_cooperatives("the address says which"):
        plot = get_object_or_404(Plot, pk=signed_id("farmers:join", token))
    # Not the browser's language: many phones were never changed from English.
    language = request.GET.get("language", "")
    if language not in dict(settings.LANGUAGES):
        language = plot.cooperative.language
    with _speaking(plot.cooperative, language) as context:
        if plot.archived_at:  # Its poster may still be up.
            return render(request, "farmers/archived.html", context | {"plot": plot}, status=410)
        form = JoinForm(plot.cooperative, request.POST or None)
        if form.is_valid():
            try:
                asked = joining.request_code(
                    plot, **form.cleaned_data, language=language, network_address=request.META["REMOTE_ADDR"]
                )
                return redirect("farmers:code", asked.pk)
            except ValidationError as error:
                form.add_error(None, error)
        return render(request, "farmers/join.html", context | {"form": form, "plot": plot})


@public
def code(request: HttpRequest, request_uuid: UUID) -> HttpResponse:
    with across_cooperatives("the address says which"):
        asked = get_object_or_404(JoinRequest.objects.select_related("plot"), pk=request_uuid)
    with _speaking(asked.cooperative, asked.language) as context:
        form = CodeForm(request.POST or None)
        if not asked.confirmed_at and form.is_valid():
            try:
                joining.confirm(asked, form.cleaned_data["code"], request.POST.get("who", ""))
                return redirect(request.path)
            except ValidationError as error:
                form.add_error("code", error)
            except joining.WhoIsIt as question:
                context["listed"] = question.farmers
        context["has_failed"] = joining.code_has_failed(asked)
        context |= {"form": form, "asked": asked, "again": join_path(asked.plot)}
        return render(request, "farmers/code.html", context)


@public
@csrf_exempt  # Mail programs post here themselves (RFC 8058), and the signed address is the proof.
def leave(request: HttpRequest, token: str) -> HttpResponse:
    with across_cooperatives("the address says which"):
        farmer = get_object_or_404(Farmer, pk=signed_id("farmers:leave", token))
    with _speaking(farmer.cooperative, farmer.language) as context:
        # Only a POST: mail scanners open every link in an email.
        if request.method == "POST":
            with kept_stops.keeping(farmer.email or farmer.phone, farmer.cooperative):
                consent.withdraw(farmer, How.EMAIL_LINK)
            farmer.consent = Consent.WITHDRAWN  # as it soon will be, if it had to be kept
        return render(
            request, "farmers/leave.html", context | {"has_left": farmer.consent == Consent.WITHDRAWN}
        )
