"""The managers' pages."""

from contextlib import nullcontext
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from alerts.farmers import consent, erasure, forms, merging, posters
from alerts.farmers.editing import follow_new_address
from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Message
from alerts.models.policy import AlertPolicy
from alerts.outbox.gates import one_at_a_time
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.land import Plot
from farm.models.people import Right
from farm.views.pages import page_of

PAGE_SIZE = 50


def _farmer(farmer_id: int) -> Farmer:
    return get_object_or_404(Farmer, pk=farmer_id, erased_at=None)


def _sharing(farmer: Farmer) -> QuerySet[Farmer]:
    return Farmer.objects.filter(phone=farmer.phone).exclude(pk=farmer.pk).exclude(phone="")


def _asked_plot(request: MemberRequest) -> Plot | None:
    form = forms.FarmerFilter(request.GET)
    return Plot.objects.filter(pk=form.cleaned_data["plot"]).first() if form.is_valid() else None


def _to_page_of(request: MemberRequest, farmer: Farmer) -> HttpResponse:
    return redirect("farmers:detail", request.cooperative.slug, farmer.pk)


@requires(Right.MANAGE)
def farmer_list(request: MemberRequest) -> HttpResponse:
    form = forms.FarmerFilter(request.GET)
    farmers = form.narrow(Farmer.objects.filter(erased_at=None)).prefetch_related("plots")
    context = {
        "form": form,
        "page": page_of(request, farmers, PAGE_SIZE),
        "plot": _asked_plot(request),
        "sharing": merging.sharing_a_phone().count(),
        "uncovered": consent.plots_with_nobody_to_text().count(),
    }
    return render(request, "farmers/list.html", context)


@requires(Right.MANAGE)
def uncovered(request: MemberRequest) -> HttpResponse:
    plots = consent.plots_with_nobody_to_text().select_related("field").defer("boundary")
    page = page_of(request, plots, PAGE_SIZE)
    return render(request, "farmers/uncovered.html", {"page": page})


@requires(Right.MANAGE)
def add(request: MemberRequest) -> HttpResponse:
    cooperative = request.cooperative
    initial = {
        "language": cooperative.language,
        "unaccented": AlertPolicy.of(cooperative).unaccented,
        "plot_codes": _asked_plot(request) or "",
    }
    form = forms.NewFarmerForm(cooperative, request.POST or None, initial=initial)
    if form.is_bound:
        with one_at_a_time(cooperative):  # The second half of a double click must see the first.
            if form.is_valid():
                return _to_page_of(request, _add_from(request, form.cleaned_data))
    return render(request, "parts/form_page.html", {"form": form, "title": _("Add a farmer")})


def _add_from(request: MemberRequest, given: dict[str, Any]) -> Farmer:
    farmer = consent.add_farmer(
        request.cooperative,
        **{name: given[name] for name in ("name", "phone", "email", "language", "unaccented", "note")},
        plots=given["plot_codes"],
        how="" if given["how"] == forms.NOT_YET else given["how"],
        by=request.user,
    )
    log(request.member, gettext_noop("Added farmer no. %(number)s"), number=farmer.pk)
    return farmer


@requires(Right.MANAGE)
def detail(request: MemberRequest, farmer_id: int) -> HttpResponse:
    farmer = _farmer(farmer_id)
    theirs = Message.objects.filter(Q(farmer=farmer) | Q(pk__in=farmer.shared_messages.values("pk")))
    context = {
        "farmer": farmer,
        "sharing": _sharing(farmer),
        "history": farmer.consent_history.select_related("recorded_by"),
        "rows": theirs.select_related("farmer").prefetch_related("sharers")[:20],
    }
    return render(request, "farmers/detail.html", context)


@requires(Right.MANAGE)
def edit(request: MemberRequest, farmer_id: int) -> HttpResponse:
    farmer = _farmer(farmer_id)
    before = (farmer.phone, farmer.email)
    form = forms.FarmerForm(request.cooperative, request.POST or None, instance=farmer)
    if not form.is_valid():
        return render(request, "parts/form_page.html", {"form": form, "title": _("Edit a farmer")})
    with transaction.atomic():
        # Not the whole row: a STOP may have arrived since it was read.
        farmer.save(update_fields=["name", "phone", "email", "language", "unaccented"])
        farmer.plots.set(form.cleaned_data["plot_codes"])
        follow_new_address(farmer, *before)
        log(request.member, gettext_noop("Edited farmer no. %(number)s"), number=farmer.pk)
    return _to_page_of(request, farmer)


@requires(Right.MANAGE)
def record_consent(request: MemberRequest, farmer_id: int, given: bool) -> HttpResponse:
    farmer = _farmer(farmer_id)
    others = [] if given else list(_sharing(farmer).filter(consent=Consent.GIVEN))
    form = forms.ConsentForm(request.POST or None, others=others)
    if form.is_valid():
        record = consent.give if given else consent.withdraw
        for one in [farmer] if form.cleaned_data.get("only_them") else [farmer, *others]:
            record(one, form.cleaned_data["how"], note=form.cleaned_data["note"], by=request.user)
        return _to_page_of(request, farmer)
    title = _("%(name)s agrees to get warnings") if given else _("%(name)s wants no more warnings")
    context = {"form": form, "title": title % {"name": farmer}}
    if given and farmer.consent == Consent.WITHDRAWN:
        context["intro"] = _(
            "They left before, so go on only if they asked to come back."
            " If they texted STOP to a provider's number, they must text START to it themselves."
        )
    return render(request, "parts/form_page.html", context)


@requires(Right.MANAGE)
@require_POST
def erase(request: MemberRequest, farmer_id: int) -> HttpResponse:
    with transaction.atomic():
        erasure.erase(_farmer(farmer_id), request.user)
        log(request.member, gettext_noop("Erased farmer no. %(number)s"), number=farmer_id)
    messages.success(request, _("The farmer's personal data is erased."))
    return redirect("farmers:list", request.cooperative.slug)


@requires(Right.MANAGE)
def shared(request: MemberRequest) -> HttpResponse:
    farmers = merging.sharing_a_phone().prefetch_related("plots")
    page = page_of(request, farmers, PAGE_SIZE)
    return render(request, "farmers/shared.html", {"page": page})


@requires(Right.MANAGE)
def merge(request: MemberRequest, farmer_id: int) -> HttpResponse:
    with one_at_a_time(request.cooperative) if request.method == "POST" else nullcontext():
        farmer = _farmer(farmer_id)
        other = next((one for one in _sharing(farmer) if str(one.pk) == request.GET.get("with")), None)
        if other is None:
            return _to_page_of(request, farmer)
        if request.method == "POST":
            kept, gone = (other, farmer) if request.POST.get("kept") == str(other.pk) else (farmer, other)
            sentence = gettext_noop("Merged farmer no. %(gone)s into no. %(kept)s")
            log(request.member, sentence, gone=gone.pk, kept=kept.pk)
            merging.merge(kept, gone)
            messages.success(request, _("The two records are now one."))
            return _to_page_of(request, kept)
    context = {
        "farmer": farmer,
        "both": sorted((farmer, other), key=lambda one: not one.name),
        "plots": Plot.objects.filter(farmers__in=(farmer, other)).distinct().only("code"),
        "standing": merging.consent_after(farmer, other),
    }
    return render(request, "farmers/merge.html", context)


@requires(Right.MANAGE)
def poster(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot, pk=plot_id)
    if plot.archived_at:
        messages.warning(request, _("Plot %(code)s is archived, so it has no poster.") % {"code": plot.code})
        return redirect("farmers:list", request.cooperative.slug)
    return render(request, "farmers/poster.html", {"plot": plot, "poster": posters.poster_for(plot)})
